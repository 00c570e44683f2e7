// Python's files, all in memory: libraries that nothing can change, and a /tmp that is new for each plan.

const SCRATCH = "/tmp";
const EACCES = 2;
const EFBIG = 22;
const DEVICES = ["null", "random", "urandom"];

export class Files {
  /** `tell` gets what Python writes to /dev/events. No file may pass `mostBytes`. */
  constructor(FS, mostBytes, tell) {
    Object.assign(this, { FS, mostBytes });
    // Only what can be frozen stays. Pyodide's own devices lead to this process's streams.
    FS.hashRemoveNode(FS.root.contents.proc);
    delete FS.root.contents.proc;
    for (const node of Object.values(FS.lookupPath("/dev").node.contents)) {
      if (!FS.isDir(node.mode) && !DEVICES.includes(node.name)) FS.unlink(`/dev/${node.name}`);
    }
    const device = FS.makedev(99, 0);
    FS.registerDevice(device, {
      write: (_, buffer, offset, length) => {
        this.#refusePast((this.told += length));
        tell(new TextDecoder().decode(buffer.subarray(offset, offset + length)));
        return length;
      },
    });
    FS.mkdev("/dev/events", device);
    this.#freeze(FS.root);
    this.#boundFiles(FS.filesystems.MEMFS);
    FS.mount(FS.filesystems.MEMFS, {}, SCRATCH);
  }

  renew() {
    const { FS } = this;
    FS.streams.length = this.told = 0;
    FS.chdir("/");
    FS.unmount(SCRATCH);
    FS.mount(FS.filesystems.MEMFS, {}, SCRATCH);
    for (let number = 0; number < 3; number++) FS.open("/dev/null", "r+");
  }

  /** The first bytes of a scratch file, one character for each. */
  start(name, length) {
    const node = this.FS.analyzePath(`${SCRATCH}/${name}`).object;
    if (!node?.usedBytes) return "";
    return Buffer.from(node.contents.subarray(0, Math.min(length, node.usedBytes))).toString("latin1");
  }

  #refusePast(size) {
    if (size > this.mostBytes) throw new this.FS.ErrnoError(EFBIG);
  }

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
