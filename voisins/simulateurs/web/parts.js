// The controls and panels that every simulator is made of. Text always enters the page as text.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value !== undefined && value !== null && value !== false) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

function present(children) {
  return children
    .flat(Infinity)
    .filter((child) => child !== null && child !== undefined && child !== false)
    .map((child) => (typeof child === "string" ? child.replace(/ (?=[?!:;»%])|(?<=«) /g, "\u00a0") : child));
}

/** An HTML element: h("p", { class: "vs-note", onclick: … }, "text", child, [more]). */
export function h(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// They hold more than their markup says: pixels, or what was typed.
const NEVER_PATCHED = ["CANVAS", "INPUT"];
const HANDLERS = ["onclick", "onkeydown"];

/** Make the children of `element` look like `nodes`, which are used up. */
function patch(element, nodes) {
  const olds = [...element.childNodes];
  olds.slice(nodes.length).forEach((extra) => extra.remove());
  nodes.forEach((node, i) => {
    const old = olds[i];
    if (!old) return element.append(node);
    if (old.nodeName !== node.nodeName || NEVER_PATCHED.includes(old.nodeName)) return old.replaceWith(node);
    if (old.nodeType === Node.TEXT_NODE) return old.data !== node.data && (old.data = node.data);
    for (const name of old.getAttributeNames()) if (!node.hasAttribute(name)) old.removeAttribute(name);
    for (const name of node.getAttributeNames()) setAttribute(old, name, node.getAttribute(name));
    for (const name of HANDLERS) if (old[name] !== node[name]) old[name] = node[name];
    patch(old, [...node.childNodes]);
  });
}

/** Setting an attribute to the value that it has would still restyle the element. */
export function setAttribute(element, name, value) {
  if (element.getAttribute(name) !== String(value)) element.setAttribute(name, value);
}

/** Give an element new content, changing only what differs: the browser redraws less, and the focus stays. */
export function fill(element, ...children) {
  patch(element, present(children).map((child) => (child instanceof Node ? child : new Text(child))));
}

export function french(number, digits = 0) {
  return number.toFixed(digits).replace(".", ",").replace("-", "−");
}

/** "a", "a et b", "a, b et c". */
export function listed(words) {
  return new Intl.ListFormat("fr").format(words);
}

export function counted(count, noun) {
  return `${count} ${noun}${count > 1 && !/[sx]$/.test(noun) ? "s" : ""}`;
}

/** Lay out a simulator: a heading, a row of controls, then two columns and what goes under both. */
export function frame(root, { title, help, legend, controls, left, right, below }) {
  root.append(
    h("div", { class: "vs-head" },
      h("div", {}, h("div", { class: "vs-title" }, title), h("div", { class: "vs-note" }, help)),
      legend && h("div", { class: "vs-legend" }, legend)),
    h("div", { class: "vs-controls" }, controls),
    h("div", { class: "vs-columns" },
      h("div", { class: "vs-column" }, left), h("div", { class: "vs-column" }, right)),
    ...present([below]),
  );
}

/** A titled box; fill its `.body`. `step` numbers it. */
export function panel(title, { step, name } = {}) {
  const body = h("div", { class: "vs-body" });
  const heading = h("div", { class: "vs-heading" }, step && h("span", { class: "vs-step" }, step), title);
  const box = h("div", { class: "vs-panel", role: "group", "aria-label": title, "data-panel": name }, heading, body);
  return Object.assign(box, { body });
}

let groupCount = 0;

/** Radio buttons drawn as one bar. `options` holds [value, label] pairs; `.set(value)` moves the selection. */
export function choice(label, options, value, onChange) {
  const name = `vs-${++groupCount}-${Math.random()}`;
  const radios = options.map(([own]) =>
    h("input", { type: "radio", name, checked: own === value && "", onchange: () => onChange(own) }));
  const bar = h("div", { class: "vs-bar" },
    options.map(([, text], i) => h("label", {}, radios[i], h("span", {}, text))));
  const group = h("div", { class: "vs-control", role: "radiogroup", "aria-label": label },
    h("span", { class: "vs-label" }, label), bar);
  group.set = (chosen) => radios.forEach((radio, i) => (radio.checked = options[i][0] === chosen));
  return group;
}

/** A slider with its value beside it; `.set(value, max)` moves it. */
export function slider(label, { min, max, step = 1, value, format = String }, onChange) {
  const shown = h("b", { class: "vs-value" }, format(value));
  const input = h("input", { type: "range", min, max, step, value, "aria-label": label });
  input.addEventListener("input", () => {
    shown.textContent = format(input.valueAsNumber);
    onChange(input.valueAsNumber);
  });
  const group = h("div", { class: "vs-control" },
    h("span", { class: "vs-label" }, label), h("div", { class: "vs-slider" }, input, shown));
  group.set = (newValue, newMax = max) => {
    input.max = newMax;
    input.value = newValue;
    shown.textContent = format(newValue);
  };
  return group;
}

export function toggle(label, checked, onChange) {
  const box = h("input", { type: "checkbox", checked: checked && "", onchange: () => onChange(box.checked) });
  return h("label", { class: "vs-toggle" }, box, label);
}

export function button(label, onClick) {
  return h("button", { type: "button", class: "vs-button", onclick: onClick }, label);
}

/** A class's shape in its colour, as large as a letter. `look` comes from `class_looks` in Python. */
export function mark(look) {
  return svg("svg", { class: "vs-mark", viewBox: "-1.5 -1.5 3 3", "aria-hidden": "true" },
    svg("path", { d: look.shape, fill: look.colour }));
}

/** A class's mark and name. */
export function chip(look) {
  return h("span", { class: "vs-chip" }, mark(look), look.name);
}

export function badge(right, text) {
  return h("span", { class: `vs-badge ${right ? "vs-right" : "vs-wrong"}` }, right ? "✓ " : "✗ ", text);
}

/** One line on what a student's function did: {name, message}, {name, shown, right, expected} or {text, right}. */
export function verdict({ name, message, text, shown, right, expected }) {
  const line = (kind, sign, words) =>
    h("div", { class: `vs-verdict ${kind}` }, h("b", {}, sign), h("span", {}, words));
  const subject = name && [h("code", {}, name), " "];
  if (message) return line("vs-waiting", "…", [subject, message]);
  return line(right ? "vs-right" : "vs-wrong", right ? "✓" : "✗", text ?? [
    subject, "donne ", h("code", {}, shown), !right && expected && [" ; attendu : ", h("code", {}, expected)]]);
}

/** The panel of a student's functions, or null when there are none. `.show(reply)` lists `reply.checks`. */
export function studentPanel(kernel, title = "Vos fonctions") {
  if (!kernel) return null;
  const box = panel(title, { name: "student" });
  box.body.setAttribute("aria-live", "polite");
  kernel.onBusy = (isBusy) => setAttribute(box.body, "aria-busy", isBusy);
  box.show = (reply, ...more) => fill(box.body, (reply.checks ?? [reply]).map(verdict), more);
  return box;
}
