// The gate between Python and JavaScript. WebAssembly can only reach the outside through the functions that
// it imports, so the gate wraps those. Once it is closed, only the ones listed here still work: they take
// plain numbers, and serve the clock and the in-memory files. Code that calls any other is stopped, even if
// it has taken control of Python's memory.

// Python runs about this many times slower in WebAssembly. Its clock is slowed by the same factor, so that a
// time limit allows as much work as on Linux.
export const SLOWNESS = 2.5;

const SYSTEM_CALLS = `
  chdir chmod dup dup3 faccessat fadvise64 fallocate fchdir fchmod fchmodat2 fchown32 fchownat fcntl64
  fdatasync fstat64 fstatfs64 ftruncate64 getcwd getdents64 ioctl lstat64 mkdirat newfstatat openat poll
  readlinkat renameat rmdir stat64 statfs64 truncate64 unlinkat utimensat`;
const OTHERS = `
  fd_close fd_fdstat_get fd_pread fd_pwrite fd_read fd_seek fd_sync fd_write _try_fcntl64 _maybe_poll_async
  _mmap_js _msync_js _munmap_js emscripten_get_heap_max random_get environ_get environ_sizes_get
  clock_res_get emscripten_date_now _gmtime_js _localtime_js _mktime_js _timegm_js _tzset_js
  __call_sighandler _PyEM_TrampolineCall_JS`;
const words = (text) => text.trim().split(/\s+/);
const OPEN = new Set([...words(SYSTEM_CALLS).map((name) => `__syscall_${name}`), ...words(OTHERS)]);

const EPERM = 63;
const SIGALRM = 14;
const TICK_MS = 5;

/** An exception that ends the plan at once, and that Python cannot catch. Its fields are sent to the grader. */
export class Ending {
  constructor(end, fields) {
    Object.assign(this, { end }, fields);
  }
}

/** The seconds of processor time that this thread has used, divided by SLOWNESS. A busy machine adds nothing. */
export function clock() {
  const { user, system } = process.threadCpuUsage();
  return (user + system) / 1e6 / SLOWNESS;
}

export class Gate {
  isClosed = false;
  deadline = Infinity;
  mostBytes = Infinity;

  /** `module` is Emscripten's module object. `heartbeat` is the counter that main.mjs watches. */
  constructor(module, heartbeat) {
    Object.assign(this, { module, heartbeat });
  }

  /** Wrap WebAssembly's imports. The object is changed in place, because NumPy's modules are linked to it too. */
  install(imports) {
    const own = this.#ownFunctions({ ...imports });
    for (const [name, original] of Object.entries(imports)) {
      const canBeCalled = typeof original === "function" || original instanceof WebAssembly.Suspending;
      if (OPEN.has(name) || !canBeCalled) continue;
      const guarded = (...numbers) => {
        if (this.isClosed) throw new Ending("refused", { call: name });
        return original(...numbers);
      };
      imports[name] = Object.assign(own[name] ?? guarded, original);
    }
  }

  /** Our replacements for the imports that must neither work as usual nor end the plan as forbidden. */
  #ownFunctions(originals) {
    const denied = () => () => -EPERM;
    const exit = () => (code) => {
      throw new Ending("exit", { code: code & 0xff });
    };
    let lastTick = 0;
    return {
      __syscall_socket: denied(),
      __syscall_symlinkat: denied(),
      __syscall_mknodat: denied(),
      __syscall_getuid32_js: () => 0,
      __syscall_umask_js: () => 0,
      exit: exit(),
      proc_exit: exit(),
      _abort_js: () => {
        throw new Ending("killed");
      },
      emscripten_get_now: () => clock() * 1e3,
      clock_time_get: (id, precision, at) => {
        if (id === 0) return originals.clock_time_get(id, precision, at);
        this.module.HEAP64[at >>> 3] = BigInt(Math.round(clock() * 1e9));
        return 0;
      },
      emscripten_resize_heap: (size) => size >>> 0 <= this.mostBytes && originals.emscripten_resize_heap(size),
      // Python calls this regularly to look for signals. Answering SIGALRM makes it check its time limit.
      _Py_CheckEmscriptenSignals_Helper: () => {
        if (!this.isClosed || Date.now() - lastTick < TICK_MS) return 0;
        if (clock() > this.deadline) throw new Ending("timeout");
        lastTick = Date.now();
        Atomics.add(this.heartbeat, 0, 1);
        return SIGALRM;
      },
    };
  }
}
