// Builds the page's elements.

/**
 * Make an element, as in `h("p", { class: "note" }, "Hello")`.
 *
 * Strings among the children stay text. Only the `html` property is markup, and the server escapes that.
 */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name === "html") element.innerHTML = value;
    else if (name.startsWith("on") || ["value", "checked", "selected"].includes(name)) element[name] = value;
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  if (!("html" in properties)) fill(element, ...children);
  return element;
}

/** Replace an element's children. A child that is false, empty or absent is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

export const button = (label, onclick, properties = {}) =>
  h("button", { type: "button", onclick, ...properties }, label);

/** A button that looks like a link, for a secondary action. */
export const plainButton = (label, onclick, properties = {}) =>
  button(label, onclick, { class: "plain", ...properties });

export const row = (...children) => h("div", { class: "row" }, children);

export const spacer = () => h("span", { class: "spacer" });

/** A paragraph of explanation, in small grey letters. */
export const help = (...children) => h("p", { class: "soft" }, children);

/** A list to choose from. Each of the `options` is a value and its label. */
export const select = (options, chosen, properties = {}) =>
  h(
    "select",
    properties,
    options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

/** A place where files are dropped, or chosen after a click. `onFiles` receives them as an array. */
export function dropTarget(title, explanation, onFiles, { multiple = false } = {}) {
  const picker = h("input", {
    type: "file",
    multiple,
    onchange: () => {
      onFiles([...picker.files]);
      // Otherwise, choosing the same file again would do nothing.
      picker.value = "";
    },
  });
  const target = h(
    "label",
    {
      class: "target",
      ondragenter: () => target.classList.add("over"),
      ondragleave: () => target.classList.remove("over"),
      ondrop: (event) => {
        target.classList.remove("over");
        if (event.dataTransfer.files.length) onFiles([...event.dataTransfer.files]);
      },
    },
    picker,
    h("b", {}, title),
    h("span", { class: "soft" }, explanation),
  );
  return target;
}
