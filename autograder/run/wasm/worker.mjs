// The worker thread that holds Python, which is started only once. Before each plan, Python's memory is
// restored from a snapshot taken before any student's code ran, and /tmp is emptied. This isolates plans as a
// fork would, in a few milliseconds.

import { pathToFileURL } from "node:url";
import { Files } from "./files.mjs";
import { clock, Ending, Gate } from "./gate.mjs";
import { useStandardHash } from "./hash.mjs";

// WebAssembly's memory never shrinks, and all of it is wiped before each plan. Once it has grown by this
// much, starting a new process is faster.
const MOST_GROWTH = 96 * 2 ** 20;

let module, gate, files, snapshot, stack;
const preloaded = new Set();

/** Load Python and its libraries, give up all access to the machine, and take the first snapshot. */
async function start({ pyodide, wheels, packages, env, mostFileBytes, heartbeat }) {
  // With this defined, Pyodide does not look for Node's network and process modules.
  globalThis.require = () => {};
  const load = (name) => import(pathToFileURL(`${pyodide}/${name}`).href);
  const [{ loadPyodide }, { default: create }] = [await load("pyodide.mjs"), await load("pyodide.asm.mjs")];
  const python = await loadPyodide({
    indexURL: pyodide,
    env,
    stdout: console.error,
    _sysExecutable: "python",
    createPyodideModule(settings) {
      module = settings;
      gate = new Gate(module, heartbeat);
      const instantiate = settings.instantiateWasm;
      settings.instantiateWasm = (imports, done) => (gate.install(imports.env), instantiate(imports, done));
      settings.onRuntimeInitialized = () => useStandardHash(module);
      return create(settings);
    },
  });
  const archives = [...wheels.map((path) => Deno.readFileSync(path)), Buffer.from(packages, "base64")];
  for (const archive of archives) {
    python.unpackArchive(new Uint8Array(archive), "zip", { extractDir: python._api.sitePackages });
  }
  python.runPython("from autograder.run.wasm import guest; guest.prepare()");
  // Setting a buffer makes Python check for signals regularly. The buffer is never read: gate.mjs answers.
  python.setInterruptBuffer(new Int32Array(1));
  files = new Files(module.FS, mostFileBytes, (events) => postMessage({ events }));
  if (Deno.permissions.revokeSync({ name: "read" }).state === "granted") throw new Error("files stay readable");
  gate.isClosed = true;
  stack = module.stackSave();
  takeSnapshot();
  return { end: "done" };
}

function takeSnapshot() {
  snapshot = module.HEAPU8.slice(0, module._sbrk(0) >>> 0);
}

/** Restore the snapshot, then call the function `name` of guest.py. Its argument is passed in a file. */
function callFromSnapshot(name, argument) {
  module.HEAPU8.set(snapshot);
  module.HEAPU8.fill(0, snapshot.length);
  module.stackRestore(stack);
  files.renew();
  module.FS.writeFile("/tmp/argument", argument);
  const code = `__import__("sys").modules["autograder.run.wasm.guest"].${name}()`;
  if (module._PyRun_SimpleString(module.stringToUTF8OnStack(code))) throw new Ending("exit", { code: 1 });
}

/** Carry out one plan, and return how it ended. `isLast` asks the grader to start a new process for the next. */
function perform({ job, preload, limits }) {
  const missing = preload.filter((name) => !preloaded.has(name));
  if (missing.length) {
    gate.deadline = gate.mostBytes = Infinity;
    callFromSnapshot("preload", missing.join(" "));
    missing.forEach((name) => preloaded.add(name));
    takeSnapshot();
  }
  const began = clock();
  gate.deadline = began + limits.seconds;
  gate.mostBytes = snapshot.length + limits.memory;
  postMessage({ begins: limits });
  let ending = { end: "done" };
  try {
    callFromSnapshot("perform", job);
  } catch (error) {
    const streams = ["stdout", "stderr"].map((name) => files.start(name, limits.output + 1));
    // Any other error is a fault inside WebAssembly, such as a full stack.
    ending = { end: "killed", ...(error instanceof Ending && error), streams };
  }
  return { ...ending, seconds: clock() - began, isLast: module.HEAPU8.length - snapshot.length > MOST_GROWTH };
}

onmessage = async ({ data }) => postMessage(await (data.job ? perform(data) : start(data)));
