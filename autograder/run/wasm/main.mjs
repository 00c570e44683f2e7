// Deno's main thread. It passes lines of JSON between the grader and the worker that holds Python, and ends
// the process when the worker cannot stop by itself, or when the grader has gone.

import { SLOWNESS } from "./gate.mjs";

const POLL_MS = 50;
// What JavaScript may hold for a plan, its scratch files included, beside Python's own memory.
const SPARE_BYTES = 256 * 2 ** 20;

const worker = new Worker(new URL("worker.mjs", import.meta.url), { type: "module" });
// The worker adds one each time that Python is between two steps.
const pulse = new Int32Array(new SharedArrayBuffer(4));
let watch;

function send(message) {
  let bytes = new TextEncoder().encode(JSON.stringify(message) + "\n");
  while (bytes.length) bytes = bytes.subarray(Deno.stdout.writeSync(bytes));
}

function seconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6 / SLOWNESS;
}

function watchOver(plan) {
  const began = seconds();
  const mostBytes = Deno.memoryUsage().rss + plan.memory + SPARE_BYTES;
  let last = { pulse: pulse[0], at: began };
  return setInterval(() => {
    const now = seconds();
    if (Atomics.load(pulse, 0) !== last.pulse) last = { pulse: pulse[0], at: now };
    const isStuck = now - last.at > plan.stuckSeconds;
    if (isStuck || Deno.memoryUsage().rss > mostBytes) {
      send({ end: isStuck ? "timeout" : "killed", seconds: now - began, isLast: true });
      Deno.exit(0);
    }
  }, POLL_MS);
}

worker.onmessage = ({ data }) => {
  if (data.begins) return void (watch = watchOver(data.begins));
  if (data.end) {
    clearInterval(watch);
    Deno.permissions.revokeSync({ name: "read" });
  }
  send(data);
};

let pending = "";
for await (const text of Deno.stdin.readable.pipeThrough(new TextDecoderStream())) {
  pending += text;
  // The grader waits for the answer to a line before it writes the next.
  if (text.endsWith("\n")) {
    worker.postMessage({ ...JSON.parse(pending), pulse });
    pending = "";
  }
}
Deno.exit(0);
