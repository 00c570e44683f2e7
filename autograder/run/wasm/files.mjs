// The file system that sandboxed Python sees. It is all in memory: read-only libraries, and a /tmp that is
// emptied before each plan.

const SCRATCH = "/tmp";
const EACCES = 2;
const EFBIG = 22;
const DEVICES = ["null", "random", "urandom"];

export class Files {
  /**
   * Lock down Emscripten's file system `FS`. What Python writes to /dev/events is passed to `emit`, and no
   * file may grow past `mostBytes`.
   */
  constructor(FS, mostBytes, emit) {
    Object.assign(this, { FS, mostBytes });
    // Remove /proc, which cannot be made read-only, and the devices that lead to Deno's own streams.
    FS.hashRemoveNode(FS.root.contents.proc);
    delete FS.root.contents.proc;
    for (const node of Object.values(FS.lookupPath("/dev").node.contents)) {
      if (!FS.isDir(node.mode) && !DEVICES.includes(node.name)) FS.unlink(`/dev/${node.name}`);
    }
    const device = FS.makedev(99, 0);
    FS.registerDevice(device, {
      write: (_, buffer, offset, length) => {
        this.#refusePast((this.eventBytes += length));
        emit(new TextDecoder().decode(buffer.subarray(offset, offset + length)));
        return length;
      },
    });
    FS.mkdev("/dev/events", device);
    this.#freeze(FS.root);
    this.#boundFiles(FS.filesystems.MEMFS);
    FS.mount(FS.filesystems.MEMFS, {}, SCRATCH);
  }

  /** Prepare for a new plan: close all files, empty /tmp, and reopen the three standard streams. */
  renew() {
    const { FS } = this;
    FS.streams.length = this.eventBytes = 0;
    FS.chdir("/");
    FS.unmount(SCRATCH);
    FS.mount(FS.filesystems.MEMFS, {}, SCRATCH);
    for (let number = 0; number < 3; number++) FS.open("/dev/null", "r+");
  }

  /** Read the first `length` bytes of a file in /tmp, as a string with one character for each byte. */
  start(name, length) {
    const node = this.FS.analyzePath(`${SCRATCH}/${name}`).object;
    if (!node?.usedBytes) return "";
    return Buffer.from(node.contents.subarray(0, Math.min(length, node.usedBytes))).toString("latin1");
  }

  #refusePast(size) {
    if (size > this.mostBytes) throw new this.FS.ErrnoError(EFBIG);
  }

  /** Make this file or folder read-only, with all that it holds. */
  #freeze(node) {
    const refuse = () => {
      throw new this.FS.ErrnoError(EACCES);
    };
    const changes = ["setattr", "mknod", "rename", "unlink", "rmdir", "symlink"];
    node.node_ops = { ...node.node_ops, ...Object.fromEntries(changes.map((name) => [name, refuse])) };
    if (this.FS.isChrdev(node.mode)) return;
    node.mode &= ~0o222;
    node.stream_ops = { ...node.stream_ops, write: refuse, msync: refuse };
    if (this.FS.isDir(node.mode)) Object.values(node.contents).forEach((child) => this.#freeze(child));
  }

  /** Make any write fail that would take a file past `mostBytes`. */
  #boundFiles(MEMFS) {
    const { write } = MEMFS.stream_ops;
    const { resizeFileStorage } = MEMFS;
    MEMFS.stream_ops.write = MEMFS.ops_table.file.stream.write = (stream, buffer, offset, length, at) => {
      this.#refusePast(at + length);
      return write(stream, buffer, offset, length, at, false);
    };
    MEMFS.resizeFileStorage = (node, size) => {
      this.#refusePast(size);
      resizeFileStorage(node, size);
    };
  }
}
