// Requests to the desk's server. A refusal is thrown as an Error whose message is for the teacher.

import { place, scope } from "./address.js";
import { setup } from "./setup.js";
import { say } from "./words.js";

// Browsers finish a request of up to 64 kB after the page has closed. A character takes 3 bytes at most.
const LONGEST_KEPT_ALIVE = 20_000;
const changeListeners = [];

/** Call `listener` each time that the server has accepted a change. */
export const afterEachChange = (listener) => changeListeners.push(listener);

export const announceChange = () => changeListeners.forEach((listener) => listener());

/** Fetch an address of the desk. JupyterHub wants the XSRF token with every request, even a GET. */
export async function request(url, options = {}) {
  const headers = { "X-XSRFToken": setup.xsrf, ...options.headers };
  let response;
  try {
    response = await fetch(url, { redirect: "error", ...options, headers });
  } catch {
    throw new Error(say("desk.error.offline"));
  }
  if (response.ok) return response;
  const sentence = await refusalOf(response);
  const cause = response.status === 403 ? say("desk.error.offline") : say("desk.error.server");
  throw Object.assign(new Error(sentence ?? cause), { isStale: response.status === 409 });
}

/** The sentence of a refusal, if the desk wrote one. A file's is plain text, as it may open in its own tab. */
async function refusalOf(response) {
  const type = response.headers.get("Content-Type") ?? "";
  if (type.startsWith("text/plain")) return response.text();
  return type.startsWith("application/json") ? (await response.json()).sentence : undefined;
}

async function callApi(path, options) {
  return (await request(`${setup.base}desk/api/${path}`, options)).json();
}

export const get = (name, query = {}) => callApi(`${name}?${new URLSearchParams({ ...scope(), ...query })}`);

export async function post(name, fields = {}) {
  const body = JSON.stringify({ ...scope(), ...fields });
  const answer = await callApi(name, { method: "POST", body, keepalive: body.length < LONGEST_KEPT_ALIVE });
  announceChange();
  return answer;
}

/** Start grading a file, or what the class already has. `get("deposit")` tells how far it has got. */
export const startDeposit = (query, file = "") =>
  callApi(`deposit?${new URLSearchParams(query)}`, {
    method: "POST",
    headers: { "Content-Type": "application/octet-stream" },
    body: file,
  });

/** The address of a file of the current class and stage. A dash stands for the class that has no name. */
export function fileAddress(...path) {
  const parts = [place().class || "-", place().stage, ...path];
  return `${setup.base}desk/files/${parts.map(encodeURIComponent).join("/")}`;
}
