// Links that download a file of the class.

import { h } from "./elements.js";
import { allSaved } from "./saving.js";
import { fileAddress, request } from "./server.js";
import { clearWarning } from "./warnings.js";
import { say } from "./words.js";

const KEPT_FOR_MS = 60_000;

/** Fetch a file, then save it. With a plain link, the browser would hide the reason for a refusal. */
export async function download(url) {
  await allSaved();
  const response = await request(url);
  const [, name] = response.headers.get("Content-Disposition").split("''");
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: decodeURIComponent(name) }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_FOR_MS);
  clearWarning("action");
}

/** A link to the file at `path`. The download waits for `prepare`, and is dropped if that fails. `afterwards` follows it. */
export function downloadLink(label, path, { prepare, afterwards, ...properties } = {}) {
  const href = fileAddress(...path);
  const onclick = async (event) => {
    event.preventDefault();
    await prepare?.();
    await download(href);
    afterwards?.();
  };
  return h("a", { href, onclick, ...properties }, label);
}

/** A button that says so while its file is being made, which may take some seconds. */
export function fileButton(label, makeFile, properties = {}) {
  async function onclick() {
    element.disabled = true;
    element.textContent = say("desk.subjects.making");
    try {
      await makeFile();
    } finally {
      element.disabled = false;
      element.textContent = label;
    }
  }
  const element = h("button", { type: "button", onclick, ...properties }, label);
  return element;
}
