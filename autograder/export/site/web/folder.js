// The student's folder in the browser's storage, which all tabs of the site share.
import { bytesOf, fingerprint, isNotebookPath, modelOf } from "./files.js";
import { Lock } from "./lock.js";
import { Record } from "./record.js";

/** Why a version is set aside, and the id of the word that is then added to its name. */
export const LABELS = {
  "other-tab": "site.other-tab-label",
  "other-computer": "site.link.other-computer-label",
  replaced: "site.kept-label",
  newer: "site.newer-label",
  "old-statement": "site.kept-label",
  "new-statement": "site.latest-label",
};

export class Folder {
  /** `link` is what course.json says of the class link, if the site is served by one. */
  constructor(contents, root, say, link) {
    Object.assign(this, { contents, say });
    // Browsers already hold records under this name. Two sites of one host differ by their folder.
    this.name = `autograder ${root.pathname}${link ? ` ${link.key}` : ""}`;
    this.record = new Record(this.name);
    this.lock = new Lock(this.name);
    /** Each file's model by its path, as this tab last read it. */
    this.known = new Map();
    /** Functions to call with { path, removed } when another tab has written or removed a file. */
    this.listeners = [];
    // `guards.js` later wraps `contents.save`, for the writes that JupyterLab makes by itself.
    this.save = contents.save.bind(contents);
    this.reading = Promise.resolve();
    this.otherTabs = new BroadcastChannel(this.name);
    this.otherTabs.onmessage = ({ data }) => {
      this.notice(data);
      this.listeners.forEach((listener) => listener(data));
    };
    contents.fileChanged.connect((_, { oldValue, newValue }) => this.announce(newValue?.path, oldValue?.path));
    this.notice({ path: "" });
  }

  /** Tell this tab and the others that a file was written, or removed, or both if it was renamed. */
  announce(path, removed) {
    this.notice({ path, removed });
    this.otherTabs.postMessage({ path, removed });
  }

  /** Bring `known` up to date with a change. A path may be a folder's. */
  notice({ path, removed }) {
    const update = async () => {
      for (const known of this.known.keys()) if (removed && isWithin(known, removed)) this.known.delete(known);
      if (path !== undefined) await this.read(path);
    };
    this.reading = this.reading.then(update).catch(console.warn);
  }

  /** Every file's model by its path, once the changes that were announced have been read. */
  async files() {
    await this.reading;
    return this.known;
  }

  /** Read a file or a whole folder from storage. Returns the file's model, or null if there is no such file. */
  async read(path) {
    let model;
    try {
      model = await this.contents.get(encodePath(path), { content: true });
    } catch (error) {
      // Any other failure must not pass for a missing file, which the caller would write over.
      if (error.response?.status !== 404) throw error;
      this.known.delete(path);
      return null;
    }
    // The model's own path is the one that was asked for, with its percent signs.
    if (model.type !== "directory") return this.remember({ ...model, path });
    await Promise.all(model.content.map((each) => (each.type === "directory" ? this.read(each.path) : this.remember(each))));
    return null;
  }

  remember(stored) {
    // JupyterLab stores an uploaded file in base64, whatever it holds.
    const isEncoded = stored.format === "base64" || (stored.format === "text" && isNotebookPath(stored.path));
    const model = isEncoded ? { ...stored, ...modelOf(stored.path, bytesOf(stored)) } : stored;
    const known = this.known.get(model.path);
    // An unchanged file keeps its model, by which kernels tell that they already have it.
    if (known?.last_modified === model.last_modified && fingerprint(known) === fingerprint(model)) return known;
    this.known.set(model.path, model);
    return model;
  }

  /** Write a file, and the folders that lead to it. The caller holds the lock, and has looked at what it replaces. */
  async write(path, { type, format, content }) {
    const parent = path.split("/").slice(0, -1).join("/");
    const makeParent = () => this.write(parent, { type: "directory", format: "json" });
    if (parent) await this.contents.get(encodePath(parent), { content: false }).catch(makeParent);
    await this.save(encodePath(path), { type, format, content, name: path.split("/").at(-1) });
    return (await this.files()).get(path);
  }

  remove(path) {
    return this.contents.delete(encodePath(path));
  }

  /** Keep a version of the file `path` under another name, and note why, for the bar to tell. Returns that name. */
  async setAside(path, model, reason) {
    const print = fingerprint(model);
    const label = this.say(LABELS[reason]);
    for (let number = 1; ; number++) {
      const name = path.replace(/(\.\w+)?$/, `_${label}${number > 1 ? `_${number}` : ""}$1`);
      const present = await this.read(name);
      if (present && fingerprint(present) !== print) continue;
      if (!present) await this.write(name, model);
      const saved = model.last_modified ?? new Date().toISOString();
      this.record.amend(({ kept }) => (kept[name] = { of: path, reason, saved, print, isNew: true }));
      return name;
    }
  }

  /** What the record says of a version that was set aside. A file that the student has since edited is one no more. */
  keptAs(path, model = this.known.get(path), { kept } = this.record.read()) {
    return model && kept[path]?.print === fingerprint(model) ? kept[path] : undefined;
  }

  /** Note that the student typed or uploaded this file, so that it is never taken for a program's output. */
  noteByHand(path) {
    const model = this.known.get(path);
    if (model && !isNotebookPath(path)) this.record.amend(({ byHand }) => (byHand[path] = fingerprint(model)));
  }
}

/** JupyterLite decodes each path that it is given, as a part of an address. */
export const encodePath = (path) => path.split("/").map(encodeURIComponent).join("/");

export const isWithin = (path, folder) => path === folder || path.startsWith(`${folder}/`);
