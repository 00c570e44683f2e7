// The student's folder, in the browser's storage: the course laid in it, and which of its files hold unsaved work.

export function modelOf(path, bytes) {
  try {
    const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: !path.endsWith(".ipynb") }).decode(bytes);
    if (path.endsWith(".ipynb")) return { type: "notebook", format: "json", content: JSON.parse(text) };
    return { type: "file", format: "text", content: text };
  } catch {
    return { type: "file", format: "base64", content: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) };
  }
}

export function bytesOf({ format, content }) {
  if (format === "base64") return Uint8Array.from(atob(content), (character) => character.charCodeAt(0));
  return new TextEncoder().encode(format === "json" ? JSON.stringify(content, null, 1) : content);
}

/** A digest of what can be typed in a file. Running a notebook does not change it, nor does an empty cell. */
function fingerprint({ content }) {
  const cells = Array.isArray(content?.cells) ? content.cells.map((cell) => [cell?.source].flat().join("")) : null;
  const text = JSON.stringify(cells?.filter(Boolean) ?? content);
  // Two 32-bit hashes side by side: a page on plain http has no `crypto.subtle`.
  let [first, second] = [0x811c9dc5, 5381];
  for (let index = 0; index < text.length; index++) {
    first = Math.imul(first ^ text.charCodeAt(index), 0x01000193);
    second = Math.imul(second, 33) + text.charCodeAt(index);
  }
  return [first, second, text.length].map((number) => (number >>> 0).toString(36)).join(".");
}

/** What is on screen, as far as `fingerprint` reads it. */
function typedIn({ model }) {
  const cells = model.cells && [...model.cells].map(({ sharedModel }) => ({ source: sharedModel.getSource() }));
  return { content: cells ? { cells } : model.toString() };
}

export class Folder {
  constructor(app, documents, course, root) {
    Object.assign(this, { app, documents, course, root, contents: app.serviceManager.contents });
    this.key = `autograder ${root.pathname}`;
    this.known = new Map();
    this.prints = new WeakMap();
    this.reading = this.read("");
    this.contents.fileChanged.connect((_, { oldValue, newValue }) => {
      this.reading = this.reading.then(() => {
        const gone = (path) => oldValue?.path && (path === oldValue.path || path.startsWith(`${oldValue.path}/`));
        [...this.known.keys()].filter(gone).forEach((path) => this.known.delete(path));
        return newValue?.path && this.read(newValue.path);
      });
    });
  }

  async read(path) {
    const note = (model) => (model.type === "directory" ? this.read(model.path) : this.known.set(model.path, model));
    const model = await this.contents.get(encodeURIComponent(path).replaceAll("%2F", "/"), { content: true }).catch(() => null);
    if (model) await (model.type === "directory" ? Promise.all(model.content.map(note)) : note(model));
  }

  /** Every file by its path, as it was last saved. */
  async files() {
    await this.reading;
    return this.known;
  }

  async write(path, model) {
    const parent = path.split("/").slice(0, -1).join("/");
    if (parent) await this.contents.get(parent).catch(() => this.write(parent, { type: "directory", format: "json" }));
    await this.contents.save(path.replaceAll("%", "%25"), { ...model, name: path.split("/").at(-1) });
    return (await this.files()).get(path);
  }

  /**
   * `laid` has, for each of the course's files, the edition that was last seen and the fingerprints that it has had.
   * `downloaded` has fingerprints. If this record is lost, more files count as the student's, and that is all.
   */
  get record() {
    return { laid: {}, downloaded: [], ...JSON.parse(localStorage.getItem(this.key)) };
  }

  amend(change) {
    const { record } = this;
    change(record);
    localStorage.setItem(this.key, JSON.stringify(record));
  }

  printOf(model) {
    if (!this.prints.has(model)) this.prints.set(model, fingerprint(model));
    return this.prints.get(model);
  }

  isUntouched(path) {
    const print = this.printOf(this.known.get(path));
    return Object.values(this.record.laid).some(({ prints }) => prints.includes(print));
  }

  /** Add what is missing. Replace or remove a file only if nothing was typed in it. */
  async lay() {
    const known = await this.files();
    const { laid } = this.record;
    const due = Object.entries(this.course.files).filter(([path, { edition }]) => !known.has(path) || laid[path]?.edition !== edition);
    await Promise.all(due.map(async ([path, { edition }]) => {
      const model = await this.published(path);
      const isFree = !known.has(path) || this.isUntouched(path) || this.printOf(known.get(path)) === fingerprint(model);
      if (isFree) await this.write(path, model);
      this.amend(({ laid }) => {
        const { prints = [], isOlder = false } = laid[path] ?? {};
        const isNew = prints.length > 0 && prints.at(-1) !== fingerprint(model);
        laid[path] = { edition, prints: [...prints.filter((print) => print !== fingerprint(model)), fingerprint(model)], isOlder: !isFree && (isNew || isOlder) };
      });
    }));
    for (const path of Object.keys(laid)) {
      if (!(path in this.course.files) && known.has(path) && this.isUntouched(path)) await this.contents.delete(path);
    }
  }

  async published(path) {
    const name = path.split("/").map(encodeURIComponent).join("/");
    const response = await fetch(new URL(`files/${name}?${this.course.files[path].edition}`, this.root));
    if (!response.ok) throw new Error(`${path}: ${response.status}`);
    return modelOf(path, new Uint8Array(await response.arrayBuffer()));
  }

  /** Whether the student's work in this file is on a version that the site has since replaced. */
  isOlder(path) {
    return path in this.course.files && Boolean(this.record.laid[path]?.isOlder);
  }

  async showLatest(path, label) {
    const copy = this.freeName(path, label);
    await this.write(copy, await this.published(path));
    this.amend(({ laid }) => (laid[path].isOlder = false));
    this.show(copy);
  }

  freeName(path, label) {
    for (let number = 1; ; number++) {
      const name = path.replace(/(\.\w+)?$/, `_${label}${number > 1 ? `_${number}` : ""}$1`);
      if (!this.known.has(name)) return name;
    }
  }

  /** The notebooks, other than lessons, that hold something which is nowhere but in this browser. */
  notDownloaded() {
    const { laid, downloaded } = this.record;
    const safe = new Set([fingerprint({ content: { cells: [] } }), ...downloaded, ...Object.values(laid).flatMap(({ prints }) => prints)]);
    const onScreen = new Map(this.open().map(({ context }) => [context.path, context]));
    const print = (path) => (onScreen.get(path)?.model.dirty ? fingerprint(typedIn(onScreen.get(path))) : this.printOf(this.known.get(path)));
    return [...this.known.keys()].filter((path) => this.isWork(path) && !safe.has(print(path))).sort();
  }

  isWork(path) {
    return path.endsWith(".ipynb") && !this.course.files[path]?.isLesson;
  }

  open() {
    return [...this.app.shell.widgets("main")].filter(({ context }) => context);
  }

  show(path) {
    this.documents.openOrReveal(path);
  }

  /** Save each open file in which something was typed. The grader's own messages need not wait for outputs. */
  async saveTyped() {
    const known = await this.files();
    const isAhead = (context) => known.has(context.path) && fingerprint(typedIn(context)) !== this.printOf(known.get(context.path));
    const contexts = this.open().map(({ context }) => context).filter((context) => context.isReady && context.model.dirty);
    await Promise.allSettled(contexts.filter(isAhead).map((context) => context.save()));
  }

  /** What is on screen, if the file is open: that works even when the browser's storage does not. */
  async download(path) {
    const context = this.open().find((widget) => widget.context.path === path)?.context;
    const onScreen = context?.isReady && context.model.cells && { format: "json", content: context.model.toJSON() };
    await this.saveTyped();
    const model = onScreen || (await this.files()).get(path);
    const href = URL.createObjectURL(new Blob([bytesOf(model)], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: path.split("/").at(-1) }).click();
    this.amend(({ downloaded }) => downloaded.push(fingerprint(model)));
  }

  /**
   * Put a downloaded notebook back in its place, whatever it is now called, and open it. Other work that lay there
   * gets a name with `label`. Returns both paths, or null if this is no notebook.
   */
  async takeBack(file, label) {
    const model = modelOf(".ipynb", new Uint8Array(await file.arrayBuffer()));
    const { cells, metadata } = model.content ?? {};
    if (!Array.isArray(cells) || !cells.every((cell) => cell?.cell_type && cell.source !== undefined)) return null;
    // Scripts saved among a file's outputs must not run as it opens.
    cells.forEach((cell) => delete cell.metadata?.trusted);
    const home = metadata?.autograder?.name;
    const path = Object.hasOwn(this.course.files, home) ? home : file.name.replace(/( ?\(\d+\))?(\.ipynb)?(\.\w+)?$/i, ".ipynb");
    for (const widget of this.open().filter(({ context }) => context.path === path)) {
      await widget.context.save();
      await widget.context.sessionContext.shutdown();
      widget.dispose();
    }
    const present = (await this.files()).get(path);
    const isOtherWork = present && !this.isUntouched(path) && this.printOf(present) !== fingerprint(model);
    const kept = isOtherWork ? this.freeName(path, label) : null;
    if (kept) await this.write(kept, present);
    await this.write(path, model);
    this.amend(({ downloaded }) => downloaded.push(fingerprint(model)));
    this.show(path);
    return { path, kept };
  }
}
