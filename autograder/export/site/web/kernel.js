// JupyterLite's kernel, made to work with no service worker and no special header. `kernel.py` is the other end.
import { bytesOf, modelOf } from "./files.js";

const STOP_MS = 3000;
// JupyterLite would fetch these packages unless told that it has them. `python.js` brings all that is needed.
const PROVIDED = ["micropip", "piplite", "ipykernel", "comm", "pyodide-kernel", "jedi", "ipython"];

export function kernelClass(PyodideKernel, { app, course, root, folder, saving, work, say, link, report }) {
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
          siteKind: course.link ? "link" : "static",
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

    // JupyterLite's constructor starts Python through these two methods. They do nothing here, and `start` does it later.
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
      // Python comes from the server, and one that failed to load would stay dead. So while the class link is down it
      // is not started: `kernels.js` calls this again and again for the notebook in front.
      if (!this._remoteKernel && !this.isDisposed && !link?.trouble) {
        this._worker = super.initWorker(this.options);
        this._remoteKernel = super.initRemote(this.options);
      }
      return this._ready.promise;
    }

    async executeRequest(content) {
      const lifeline = (this.lifeline = URL.createObjectURL(new Blob(["."])));
      const notebook = [...app.serviceManager.sessions.running()].find(({ kernel }) => kernel?.id === this.id)?.path ?? "";
      try {
        // Tests and the summary read the stored notebook, so what was typed is saved first.
        await Promise.all([this.start(), saving.saveTyped()]);
        // The student pressed ■ while Python was starting.
        if (!this.lifeline) return this.failure("KeyboardInterrupt", "KeyboardInterrupt");
        const files = await this.unsentFiles();
        const numpy = { wantsNumpy: this.mentions(course.numpyWords, content.code), namesNumpy: this.mentions(["numpy"], content.code) };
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

    /** Interrupt the running cell, and return whether it stopped. One long operation or a bare `except:` can prevent that. */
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

    /** JupyterLab asks each kernel for its widgets. A kernel that has run nothing answers "none" without starting Python. */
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

    /** Whether the cell's code, or a program of the folder that it may test, contains one of these words. */
    mentions(words, code) {
      const programs = [...this.sent].filter(([path]) => path.endsWith(".py")).map(([, model]) => model?.content ?? "");
      return [code, ...programs].some((text) => words.some((word) => text.includes(word)));
    }

    /** Store a file that the cell wrote, and note that this kernel already has it. */
    async keep(name, base64) {
      const path = this.prefix + name;
      const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
      this.sent.set(path, await work.storeOutput(path, modelOf(path, bytes)));
    }
  };
}
