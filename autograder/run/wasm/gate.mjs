// WebAssembly reaches nothing but the functions that it imports. Once the gate is closed, only those named
// here answer: they take numbers, and serve the clock and the files in memory. So no code can reach
// JavaScript, whatever it does to Python's own memory.

// Python is about this many times as slow here. Its clock is slowed to match, so that limits mean the same.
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

/** Thrown through Python, to end a plan. Its fields go to the grader. */
export class Ending {
  constructor(end, fields) {
    Object.assign(this, { end }, fields);
  }
}

/** Processor time, so that a busy machine takes nothing from a limit. */
export function clock() {
  const { user, system } = process.threadCpuUsage();
  return (user + system) / 1e6 / SLOWNESS;
}

export class Gate {
  isClosed = false;
  deadline = Infinity;
  mostBytes = Infinity;

  /** `module` is Emscripten's. */
  constructor(module, pulse) {
    Object.assign(this, { module, pulse });
  }

  /** Edits the imports in place: NumPy's own modules are linked to the same object. */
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
      // Python asks this every few steps. The signal makes it look at its own time limit.
      _Py_CheckEmscriptenSignals_Helper: () => {
        if (!this.isClosed || Date.now() - lastTick < TICK_MS) return 0;
        if (clock() > this.deadline) throw new Ending("timeout");
        lastTick = Date.now();
        Atomics.add(this.pulse, 0, 1);
        return SIGALRM;
      },
    };
  }
}
