// JupyterLite's kernel, made to work with no service worker and no special header. `kernel.py` is the other end.
import { bytesOf, modelOf } from "./folder.js";

const STOP_MS = 3000;
// JupyterLite installs those of its own that are not named here. `python.js` brings all that is needed.
const PROVIDED = ["micropip", "piplite", "ipykernel", "comm", "pyodide-kernel", "jedi", "ipython"];

export function kernelClass(PyodideKernel, { app, course, root, folder, say, report }) {
  const address = (path) => new URL(path, root).href;

  return class Kernel extends PyodideKernel {
    constructor(options) {
      super(options);
      const channel = `${root} ${options.id} ${Math.random()}`;
      this.options = {
        ...options,
        pyodideUrl: address("extensions/autograder/python.js"),
        disablePyPIFallback: true,
        mountDrive: false,
        loadPyodideOptions: {
          indexURL: address("pyodide/"),
          packages: PROVIDED,
          archives: course.archives.map(address),
          numpy: address(course.numpy),
          language: course.language,
          folder: options.location,
          channel,
        },
      };
      this.prefix = options.location && `${options.location}/`;
      this.sent = new Map();
      this.inputs = new BroadcastChannel(channel);
      this.inputs.onmessage = ({ data }) => this.inputRequest({ prompt: data, password: false }, this.parentHeader);
      this._ready.promise.catch(() => this.isDisposed || report(say("site.no-python")));
      this.disposed.connect(() => this.inputs.close());
    }

    // The constructor calls these two. `start` does it later.
    initWorker() {
      return { terminate() {} };
    }

    initRemote() {
      return null;
    }

    get ready() {
      return Promise.resolve();
    }

    start() {
      if (!this._remoteKernel && !this.isDisposed) {
        this._worker = super.initWorker(this.options);
        this._remoteKernel = super.initRemote(this.options);
      }
      return this._ready.promise;
    }

    async executeRequest(content) {
      const lifeline = (this.lifeline = URL.createObjectURL(new Blob(["."])));
      const notebook = [...app.serviceManager.sessions.running()].find(({ kernel }) => kernel?.id === this.id)?.path ?? "";
      try {
        // Whatever the cell does to the page, what was typed is in storage first.
        await Promise.all([this.start(), folder.saveTyped()]);
        // Stopped while Python was starting.
        if (!this.lifeline) return this.failure("KeyboardInterrupt", "KeyboardInterrupt");
        const files = await this.unsentFiles();
        const numpy = { wantsNumpy: this.names(course.numpyWords, content.code), namesNumpy: this.names(["numpy"], content.code) };
        this.running = this._remoteKernel.execute(content, { ...this.parent, site: { notebook, files, lifeline, ...numpy } });
        const { files: written = {}, advice = [], ...reply } = await this.running;
        for (const data of advice) this.displayData({ data, transient: {} });
        for (const [name, base64] of Object.entries(written)) await this.keep(name, base64);
        return { ...reply, execution_count: this.executionCount };
      } catch (error) {
        if (this.isDisposed) throw error;
        // Python did not start, or is beyond repair. With no reply, the cell would stay busy for good.
        return this.failure(String(error), say("site.python-stopped"));
      } finally {
        this.running = null;
        URL.revokeObjectURL(lifeline);
      }
    }

    failure(evalue, text) {
      const error = { ename: "Error", evalue, traceback: [text] };
      this.publishExecuteError(error);
      return { status: "error", ...error, execution_count: this.executionCount };
    }

    /** Whether the running cell, if any, has stopped. One long operation, or a bare `except:`, may hold on. */
    async interrupt() {
      URL.revokeObjectURL(this.lifeline);
      this.lifeline = null;
      this.inputs.postMessage(null);
      const late = new Promise((resolve) => setTimeout(resolve, STOP_MS, false));
      return Promise.race([Promise.allSettled([this.running]), late]);
    }

    async inputReply({ value }) {
      this.inputs.postMessage(value ?? null);
    }

    /** JupyterLab asks each kernel for its widgets. One that has run nothing has none, and need not start for that. */
    async commOpen(message) {
      if (this.executionCount > 0) return super.commOpen(message);
      const { comm_id } = message.content;
      this.handleComm("comm_msg", { comm_id, data: { method: "update_states", states: {}, buffer_paths: [] } }, {}, [], message.header);
    }

    async commMsg(message) {
      if (this.executionCount > 0) return super.commMsg(message);
    }

    async commClose(message) {
      if (this.executionCount > 0) return super.commClose(message);
    }

    async completeRequest(content) {
      return this.start().then(() => super.completeRequest(content));
    }

    async inspectRequest(content) {
      return this.start().then(() => super.inspectRequest(content));
    }

    async isCompleteRequest(content) {
      return this.start().then(() => super.isCompleteRequest(content));
    }

    /** The files of the kernel's folder that changed since its last cell, by name; null for one that is gone. */
    async unsentFiles() {
      const known = await folder.files();
      const changes = [];
      for (const path of new Set([...known.keys(), ...this.sent.keys()])) {
        const model = known.get(path);
        if (!path.startsWith(this.prefix) || model === this.sent.get(path)) continue;
        changes.push([path.slice(this.prefix.length), model ? { bytes: bytesOf(model) } : null]);
        this.sent.set(path, model);
      }
      return Object.fromEntries(changes);
    }

    /** Whether the cell, or a program that it may test, has one of these words. */
    names(words, code) {
      const programs = [...this.sent].filter(([path]) => path.endsWith(".py")).map(([, model]) => model?.content ?? "");
      return [code, ...programs].some((text) => words.some((word) => text.includes(word)));
    }

    async keep(name, base64) {
      const path = this.prefix + name;
      const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
      this.sent.set(path, await folder.write(path, modelOf(path, bytes)));
    }
  };
}
