// What every screen uses: sentences, elements, the server, and the address of the page.

export const setup = JSON.parse(document.getElementById("setup").textContent);
export const language = document.documentElement.lang;
const numbers = new Intl.NumberFormat(language, { maximumFractionDigits: 2, useGrouping: false });
const plurals = new Intl.PluralRules(language);

export const number = (value) => numbers.format(value);

/** The catalogue's sentence. A `count` chooses between singular and plural. */
export function say(id, values = {}) {
  const [one, many] = setup.sentences[id];
  const sentence = "count" in values && plurals.select(values.count) !== "one" ? many : one;
  return sentence.replace(/\{(\w+)\}/g, (_, name) =>
    typeof values[name] === "number" ? number(values[name]) : values[name],
  );
}

/** An element. Strings among its children stay text: only `html` is markup, and the server escapes that. */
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

/** Replace an element's children. Those that are false, empty or absent are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

export const button = (label, onclick, properties = {}) =>
  h("button", { type: "button", onclick, ...properties }, label);

/** Ask for something in a modal form. It stays open, with the cause, if `submit` fails. */
export function ask(title, fields, action, submit) {
  const cause = h("p", { class: "error", role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    try {
      await submit();
      dialog.close();
    } catch (error) {
      cause.textContent = error.message;
    }
  };
  const buttons = [button(say("desk.cancel"), () => dialog.close()), h("button", { class: "main" }, action)];
  const form = h(
    "form",
    { onsubmit },
    h("h2", {}, title),
    fields,
    cause,
    h("div", { class: "row end" }, buttons),
  );
  const dialog = h("dialog", { onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
}

/** The red band at the top. With no sentence, it goes. */
export function warn(sentence, ...controls) {
  const band = document.getElementById("alert");
  band.hidden = !sentence;
  const close = button(say("desk.close"), () => warn());
  fill(band, sentence && h("span", {}, sentence), controls.length ? controls : close);
}

// The server

async function request(path, options) {
  let response;
  try {
    response = await fetch(`${setup.base}desk/api/${path}`, { redirect: "error", ...options });
  } catch {
    throw new Error(say("desk.error.offline"));
  }
  if (response.ok) return response.json();
  const { sentence } = await response.json().catch(() => ({}));
  const cause = response.status === 403 ? say("desk.error.offline") : say("desk.error.server");
  throw Object.assign(new Error(sentence ?? cause), { isStale: response.status === 409 });
}

const headers = { "X-XSRFToken": setup.xsrf };

/** The class and the stage that the page is about. */
export const scope = () => ({ class: place().class, stage: place().stage });

export const get = (name, query = {}) => request(`${name}?${new URLSearchParams({ ...scope(), ...query })}`);

export const post = (name, body) =>
  request(name, { method: "POST", headers, body: JSON.stringify({ ...scope(), ...body }) });

export const deposit = (query, file = "") =>
  request(`deposit?${new URLSearchParams({ ...scope(), ...query })}`, {
    method: "POST",
    headers: { ...headers, "Content-Type": "application/octet-stream" },
    body: file,
  });

export function fileAddress(...path) {
  const parts = [place().class || "-", place().stage, ...path];
  return `${setup.base}desk/files/${parts.map(encodeURIComponent).join("/")}`;
}

// The address says where the teacher is, so that reloading and going back both work.

export const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const address = (view, more = {}) => `#${new URLSearchParams({ ...scope(), view, ...more })}`;

export function go(view, more) {
  if (location.hash === address(view, more)) redraw();
  else location.hash = address(view, more);
}

export const redraw = () => dispatchEvent(new Event("hashchange"));

export const link = (label, view, more, properties = {}) =>
  h("a", { href: address(view, more), ...properties }, label);

/** Links to what is left to do at a stage, or nothing. */
export function workLeft({ waiting, looks }, more = {}) {
  return [
    waiting > 0 &&
      link(say("desk.left.waiting", { count: waiting }), "question", more, { class: "tag waiting" }),
    looks > 0 && link(say("desk.left.looks", { count: looks }), "looks", more, { class: "tag look" }),
  ];
}

export const noCopies = () =>
  h("section", {}, h("p", {}, say("desk.no-copies")), link(say("desk.go-deposit"), "stage"));
