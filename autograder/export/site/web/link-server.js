// Requests to the class link's server. `classroom/handlers.py` is the other end.
import { encodePath } from "./folder.js";
import { Refusal } from "./take-back.js";

const PATIENCE_MS = 10_000;
// A file gets more time by its size: a crowded wireless network may carry no more than this.
const BYTES_PER_MS = 50;
// The course's files may be in the making again.
const MANIFEST_PATIENCE_MS = 150_000;

/** The server did not answer, or answered that it cannot work just now. The same request may succeed later. */
export class Unreachable extends Refusal {}

export class Server {
  /** `onSignedOut` is called if the session has ended, or is now another student's. */
  constructor({ root, course, say }, onSignedOut) {
    Object.assign(this, { root, say, onSignedOut, key: course.link.key });
    /** How far the server's clock is ahead of this computer's, in milliseconds. */
    this.lead = 0;
  }

  /** The time by the server's clock, in milliseconds. A school computer's own may be wrong by hours. */
  now() {
    return Date.now() + this.lead;
  }

  /** Returns the answer's `status`, `headers` and `bytes`, if it succeeded or its status is among those `expected`. */
  async request(path, { method = "GET", body, size = body?.length ?? 0, expected = [], patience = PATIENCE_MS } = {}) {
    let response, bytes;
    try {
      const signal = AbortSignal.timeout(patience + Math.round(size / BYTES_PER_MS));
      response = await fetch(new URL(path, this.root), { method, body, signal, cache: "no-store", headers: { "X-Student": this.key } });
      bytes = new Uint8Array(await response.arrayBuffer());
    } catch {
      throw new Unreachable(this.say("site.link.unreachable"));
    }
    const { ok, status, headers } = response;
    // A school's proxy may answer in the server's place, with a page of its own and any status.
    if (headers.get("Content-Type")?.startsWith("text/html")) throw new Unreachable(this.say("site.link.unreachable"));
    if (ok || expected.includes(status)) return { status, headers, bytes };
    if (status === 401) this.onSignedOut();
    const sentence = parsed(bytes)?.sentence;
    if (!sentence) throw new Unreachable(this.say("site.link.unreachable"));
    throw status >= 500 || status === 429 || status === 401 ? new Unreachable(sentence) : new Refusal(sentence);
  }

  async state() {
    const state = parsed((await this.request("link/state")).bytes);
    this.lead = state.now * 1000 - Date.now();
    return state;
  }

  async manifest() {
    return parsed((await this.request("course.json", { patience: MANIFEST_PATIENCE_MS })).bytes);
  }

  /** A saved file's `bytes` and `revision`. `size` is about how large it is. */
  async read(path, size) {
    const { bytes, headers } = await this.request(`link/work/${encodePath(path)}`, { size });
    return { bytes, revision: Number(headers.get("X-Revision")) };
  }

  /** Save a file, or remove it if `bytes` is null. The answer has its new `revision`, unless it `isClosed` or `isBehind`. */
  async write(path, bytes, basedOn) {
    const options = { method: bytes ? "PUT" : "DELETE", body: bytes ?? undefined, expected: [409, 423] };
    const answer = await this.request(`link/work/${encodePath(path)}?based_on=${basedOn}`, options);
    const { revision, is_kept_apart } = parsed(answer.bytes);
    return { revision, isBehind: answer.status === 409, isClosed: answer.status === 423, isKeptApart: is_kept_apart };
  }

  async handIn(stage) {
    return parsed((await this.request(`link/hand-in/${encodeURIComponent(stage)}`, { method: "POST" })).bytes);
  }

  leave() {
    return this.request("link/leave", { method: "POST", expected: [401] });
  }
}

function parsed(bytes) {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    return null;
  }
}
