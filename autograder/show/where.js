/** Have the notebook's kernel run `code` when `section` opens, and show the HTML that it displays. */
async function askWhere(section, code, searching) {
  const widgets = [...(window.jupyterapp?.shell.widgets("main") ?? [])];
  const kernel = widgets.find(({ node }) => node.contains(section))?.sessionContext?.session?.kernel;
  if (!kernel || !section.open || section.dataset.asked) return;
  const content = section.querySelector(".autograder-where");
  const howToAsk = content.innerHTML;
  let reply = null;
  section.dataset.asked = "yes";
  content.textContent = searching;
  try {
    // A silent request counts for nothing. JupyterLite's Python counts it anyway, so its page must too.
    const request = kernel.requestExecute({ code, silent: true, store_history: true, stop_on_error: false });
    request.onIOPub = (message) => void (reply = message.content.data?.["text/html"] ?? reply);
    await request.done;
  } catch {
    // The kernel was restarted during the search.
  }
  content.innerHTML = reply ?? howToAsk;
  if (reply === null) delete section.dataset.asked;
}
