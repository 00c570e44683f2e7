// Deno's main thread. It passes lines of JSON between the grader and the worker that holds Python, and ends
// the process when the worker cannot stop by itself, or when the grader has gone.

import { SLOWNESS } from "./gate.mjs";

const POLL_MS = 50;
// The memory that a plan may use outside Python's own, mostly for the files that it writes.
const SPARE_BYTES = 256 * 2 ** 20;

const worker = new Worker(new URL("worker.mjs", import.meta.url), { type: "module" });
// A counter that the worker raises whenever Python checks for signals. If it stands still, Python is stuck.
const heartbeat = new Int32Array(new SharedArrayBuffer(4));
let watch;

function send(message) {
  let bytes = new TextEncoder().encode(JSON.stringify(message) + "\n");
  while (bytes.length) bytes = bytes.subarray(Deno.stdout.writeSync(bytes));
}

function seconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6 / SLOWNESS;
}

/** Start a timer that ends this process if Python gets stuck, or if the plan takes too much memory. */
function watchOver(plan) {
  const began = seconds();
  const mostBytes = Deno.memoryUsage().rss + plan.memory + SPARE_BYTES;
  let last = { heartbeat: heartbeat[0], at: began };
  return setInterval(() => {
    const now = seconds();
    if (Atomics.load(heartbeat, 0) !== last.heartbeat) last = { heartbeat: heartbeat[0], at: now };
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
  // The grader sends one line and waits for the answer, so a chunk that ends a line ends a whole request.
  if (text.endsWith("\n")) {
    worker.postMessage({ ...JSON.parse(pending), heartbeat });
    pending = "";
  }
}
Deno.exit(0);
