// Starts a simulator, in a widget or in a bare page.
import { h } from "./parts.js";
import { LiveKernel, SavedReply } from "./kernel.js";

/** `widget` is the model that carries messages to the kernel. Returns what to call when the view is removed. */
export function start(container, mount, payload, widget = null) {
  const { name, model, css, hasStudent, pictureClass } = payload;
  const root = h("div", { class: `vs vs-${name} mathjax_ignore`, lang: "fr" });
  // JupyterLab would take arrows, letters and Delete as commands on the cells.
  root.addEventListener("keydown", (event) => {
    const notebookCommand = event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && event.key === "Enter");
    if (!notebookCommand) event.stopPropagation();
  });
  let kernel = null;
  if (hasStudent) kernel = widget ? new LiveKernel(payload, widget) : new SavedReply(payload, container);
  mount(root, model, kernel);
  container.append(h("style", {}, new Text(`${css}\n.${pictureClass} { display: none; }`)), root);
  return () => kernel?.close();
}
