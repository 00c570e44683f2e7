// Python, started once. Before each plan its memory is set back to an image taken when it had run no
// student's code, and its files to the libraries alone: the same effect as a fork, in a few milliseconds.

import { pathToFileURL } from "node:url";
import { Files } from "./files.mjs";
import { clock, Ending, Gate } from "./gate.mjs";
import { hashAsElsewhere } from "./hash.mjs";

// Memory never shrinks, and all of it is wiped for each plan. Past this growth, a new process is cheaper.
const MOST_GROWTH = 96 * 2 ** 20;

let module, gate, files, image, stack;
const preloaded = new Set();

async function start({ pyodide, wheels, packages, env, mostFileBytes, pulse }) {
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
      gate = new Gate(module, pulse);
      const instantiate = settings.instantiateWasm;
      settings.instantiateWasm = (imports, done) => (gate.install(imports.env), instantiate(imports, done));
      settings.onRuntimeInitialized = () => hashAsElsewhere(module);
      return create(settings);
    },
  });
  const archives = [...wheels.map((path) => Deno.readFileSync(path)), Buffer.from(packages, "base64")];
  for (const archive of archives) {
    python.unpackArchive(new Uint8Array(archive), "zip", { extractDir: python._api.sitePackages });
  }
  python.runPython("from autograder.run.wasm import guest; guest.prepare()");
  // This only makes Python ask for signals. The gate answers.
  python.setInterruptBuffer(new Int32Array(1));
  files = new Files(module.FS, mostFileBytes, (events) => postMessage({ events }));
  if (Deno.permissions.revokeSync({ name: "read" }).state === "granted") throw new Error("files stay readable");
  gate.isClosed = true;
  stack = module.stackSave();
  takeImage();
  return { end: "done" };
}

function takeImage() {
  image = module.HEAPU8.slice(0, module._sbrk(0) >>> 0);
}

function callAnew(name, argument) {
  module.HEAPU8.set(image);
  module.HEAPU8.fill(0, image.length);
  module.stackRestore(stack);
  files.renew();
  module.FS.writeFile("/tmp/argument", argument);
  const code = `__import__("sys").modules["autograder.run.wasm.guest"].${name}()`;
  if (module._PyRun_SimpleString(module.stringToUTF8OnStack(code))) throw new Ending("exit", { code: 1 });
}

function perform({ job, preload, limits }) {
  const missing = preload.filter((name) => !preloaded.has(name));
  if (missing.length) {
    gate.deadline = gate.mostBytes = Infinity;
    callAnew("preload", missing.join(" "));
    missing.forEach((name) => preloaded.add(name));
    takeImage();
  }
  const began = clock();
  gate.deadline = began + limits.seconds;
  gate.mostBytes = image.length + limits.memory;
  postMessage({ begins: limits });
  let ending = { end: "done" };
  try {
    callAnew("perform", job);
  } catch (error) {
    const streams = ["stdout", "stderr"].map((name) => files.start(name, limits.output + 1));
    // Any other error is a fault inside WebAssembly, such as a full stack.
    ending = { end: "killed", ...(error instanceof Ending && error), streams };
  }
  return { ...ending, seconds: clock() - began, isLast: module.HEAPU8.length - image.length > MOST_GROWTH };
}

onmessage = async ({ data }) => postMessage(await (data.job ? perform(data) : start(data)));
