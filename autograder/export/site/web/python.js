// In a kernel's worker: Pyodide with the site's own packages, and the signals that a browser does not give it.
import { useStandardHash } from "../../pyodide/hash.js";
import createBareModule from "../../pyodide/pyodide.asm.js";
import { loadPyodide as loadBarePyodide } from "../../pyodide/pyodide.js";

const [SIGINT, SIGALRM] = [2, 14];
const TICK_MS = 5;
const LOOK_MS = 250;
const STARTUP = "/tmp/startup.py";
const MOST_BYTES = 2 ** 30;
const PAGE_BYTES = 2 ** 16;

// Cap Python's memory, so that a list that grows for ever raises MemoryError before a school's machine runs out.
const { grow } = WebAssembly.Memory.prototype;
WebAssembly.Memory.prototype.grow = function (pages) {
  if (this.buffer.byteLength + pages * PAGE_BYTES > MOST_BYTES) throw new RangeError("out of memory");
  return grow.call(this, pages);
};

/** JupyterLite calls this in place of Pyodide's own. `packages` is left out: it only keeps JupyterLite from fetching them. */
export async function loadPyodide({ packages, archives, numpy, channel, folder, language, siteKind, ...options }) {
  const downloads = Promise.all(archives.map(download));
  const env = { PYTHONHASHSEED: "0", PYTHONSTARTUP: STARTUP, AUTOGRADER_SITE: siteKind, AUTOGRADER_LANG: language };
  const [pyodide, contents] = await Promise.all([loadBarePyodide({ ...options, env, createPyodideModule }), downloads]);
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  for (const content of contents) pyodide.unpackArchive(content, "zip", { extractDir });

  const signals = new Signals();
  let loading = null;
  pyodide.setInterruptBuffer(signals);
  pyodide.registerJsModule("_site_page", {
    watch: (lifeline) => void Object.assign(signals, { lifeline, nextLook: performance.now() + LOOK_MS }),
    loadNumpy: () => (loading ??= pyodide.loadPackage(numpy, { messageCallback() {} })),
    ask: asker(new BroadcastChannel(channel)),
  });
  pyodide.FS.writeFile(STARTUP, "__import__('autograder.export.site.kernel', fromlist=['start']).start()");
  pyodide.FS.mkdirTree(`/drive/${folder}`);
  pyodide.FS.chdir(`/drive/${folder}`);
  pyodide.runPython("import sys; sys.dont_write_bytecode = True");
  return pyodide;
}

/** Create Python's WebAssembly module, which will hash strings as the grader does. */
function createPyodideModule(settings) {
  settings.onRuntimeInitialized = () => useStandardHash(settings);
  return createBareModule(settings);
}

async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url}: ${response.status}`);
  return response.arrayBuffer();
}

/** A function that sends the prompt of `input()` to the page, and resolves to the line that the student types. */
function asker(channel) {
  return (prompt) =>
    new Promise((resolve) => {
      channel.onmessage = ({ data }) => resolve(data);
      channel.postMessage(prompt);
    });
}

/**
 * Running Python keeps reading item 0 of its interrupt buffer, for the number of a signal. That is meant to be
 * shared memory, which takes special headers. A busy worker can still read a blob's address, so the page gives each
 * cell one, its lifeline, and revokes it to interrupt.
 */
class Signals {
  lifeline = "";
  nextLook = 0;
  nextTick = 0;

  get 0() {
    const now = performance.now();
    if (this.lifeline && now > this.nextLook) {
      this.nextLook = now + LOOK_MS;
      if (isRevoked(this.lifeline)) {
        this.lifeline = "";
        return SIGINT;
      }
    }
    if (now < this.nextTick) return 0;
    // Python ignores SIGALRM, except while a test is timing the student's code.
    this.nextTick = now + TICK_MS;
    return SIGALRM;
  }

  set 0(_) {}
}

function isRevoked(address) {
  const request = new XMLHttpRequest();
  try {
    request.open("GET", address, false);
    request.send();
    return request.status !== 200;
  } catch (error) {
    // Deep in a recursion the request can also fail for lack of stack, which is no interrupt.
    return error.name === "NetworkError";
  }
}
