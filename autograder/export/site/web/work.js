// Tells the student's work from the course's own files, and keeps work from being written over.
import { bytesOf, fingerprint, isNotebook, sourceOf } from "./files.js";
import { crc32 } from "./zip.js";

const EMPTY_NOTEBOOK = fingerprint({ content: { cells: [] } });
const WRITEFILE = /^\s*%%writefile\s+(?:-\w+\s+)*(\S+).*/;

export class Work {
  constructor(folder, editions, course) {
    Object.assign(this, { folder, editions, course });
  }

  /** The paths of the files that hold something of the student's, among `files`, a Map of models by path. */
  pathsIn(files) {
    const record = this.folder.record.read();
    const isOwn = ([path, model]) =>
      fingerprint(model) !== EMPTY_NOTEBOOK && !this.editions.isUntouched(model, record) && !this.isGivenData(path, model);
    return [...files].filter(isOwn).map(([path]) => path).sort();
  }

  /** The paths of the files whose work is nowhere but in this browser. */
  notDownloaded(files) {
    const { downloaded } = this.folder.record.read();
    const isWaiting = (path) => !downloaded.includes(fingerprint(files.get(path))) && !this.isCopyOfACell(path, files);
    return this.pathsIn(files).filter(isWaiting);
  }

  /** Whether a file that comes back has been in this browser before, and the student has since worked on from it. */
  isOutdated(model, present) {
    const { downloaded } = this.folder.record.read();
    const [rank, presentRank] = [model, present].map((each) => each && downloaded.indexOf(fingerprint(each)));
    return rank >= 0 && (presentRank === -1 || presentRank > rank);
  }

  markDownloaded(models) {
    this.folder.record.amend((record) => (record.downloaded = [...new Set([...record.downloaded, ...models.map(fingerprint)])]));
  }

  /** Whether a file is data of the course's library, which a cell has copied to the folder. */
  isGivenData(path, model) {
    return Object.hasOwn(this.course.libraryData, path) && this.course.libraryData[path] === crc32(bytesOf(model));
  }

  isByHand(path, model) {
    return this.folder.record.read().byHand[path] === fingerprint(model);
  }

  /** Whether a file was written by a `%%writefile` cell, whose notebook holds the same work or newer. */
  isCopyOfACell(path, files) {
    if (isNotebook(files.get(path)) || this.isByHand(path, files.get(path))) return false;
    return textsWrittenTo(path, files).length > 0;
  }

  /** Whether a file was written by a `%%writefile` cell that has been edited since. */
  isStaleCopy(path, files) {
    if (!this.isCopyOfACell(path, files)) return false;
    const counting = new Map([...files].filter(([other, model]) => !this.folder.keptAs(other, model)));
    return !textsWrittenTo(path, counting).includes(files.get(path).content.trim());
  }

  /** Set a file's work aside before something else takes its place. The caller holds the lock. */
  async makeRoom(path, replacement, reason = "replaced") {
    const present = await this.folder.read(path);
    if (!present || (replacement && fingerprint(present) === fingerprint(replacement))) return;
    const isWork = this.pathsIn(new Map([[path, present]])).length > 0 && !this.isCopyOfACell(path, this.folder.known);
    if (isWork) await this.folder.setAside(path, present, reason);
    if (replacement) this.noteReturn(path, replacement);
  }

  /** If `model` is a version of `path` that was set aside, withdraw the notice about it: it has its name again. */
  noteReturn(path, model) {
    this.folder.record.amend(({ kept }) => {
      for (const version of Object.values(kept)) {
        if (version.of === path && version.print === fingerprint(model)) Object.assign(version, { reason: "replaced", isNew: false });
      }
    });
  }

  /** Store a file that the student's code wrote. Code may replace its own output, but not what was typed or uploaded. */
  storeOutput(path, model) {
    return this.folder.lock.hold(async () => {
      const present = await this.folder.read(path);
      if (present && (isNotebook(present) || this.isByHand(path, present))) await this.makeRoom(path, model);
      return this.folder.write(path, model);
    });
  }

  /** Swap a version that was set aside with the file that it is a version of. */
  prefer(keptPath) {
    const { folder } = this;
    return folder.lock.hold(async () => {
      const model = await folder.read(keptPath);
      const { of: path } = folder.record.read().kept[keptPath];
      await this.makeRoom(path, model);
      await folder.write(path, model);
      folder.noteByHand(path);
      await folder.remove(keptPath);
    });
  }
}

/** What each `%%writefile` cell of these files would write to `path`, trimmed. */
function textsWrittenTo(path, files) {
  const sources = [...files.values()].filter(isNotebook).flatMap(({ content }) => content.cells.map(sourceOf));
  const writing = sources.filter((source) => source.match(WRITEFILE)?.[1] === path.split("/").at(-1));
  return writing.map((source) => source.replace(WRITEFILE, "").trim());
}
