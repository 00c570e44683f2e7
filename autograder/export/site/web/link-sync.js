// Keeps the student's folder in this browser and the one on the teacher's machine alike.
//
// Work is always saved in the browser first, so nothing here is urgent: what cannot be sent now is sent later.
// For each file, the browser's record notes what the server was last known to hold:
//   { revision, print: its fingerprint, stamp: the date of the browser's file if that was the same,
//     base: its cells' digests, sent: the digests of cells that were sent since, isRemoved }
import { withDraft } from "./drafts.js";
import { originOf } from "./editions.js";
import { bytesOf, cellsOf, fingerprint, isNotebook, modelOf } from "./files.js";
import { isWithin } from "./folder.js";
import { NEWS_SHOWN_MS } from "./link-notes.js";
import { Unreachable } from "./link-server.js";
import { Lock } from "./lock.js";
import { baseOf, cellDigest, changesIn, merge } from "./merge.js";
import { hasRun } from "./progress.js";
import { Refusal } from "./take-back.js";
import { nameOf } from "./titles.js";

const RETRY_REFUSED_MS = 60_000;
const MOST_SENT = 300;
// A notebook's outputs can be large, so a change to them alone is not sent at every run of a cell.
const OUTPUTS_EVERY_MS = 20_000;

export class Sync {
  constructor(site, server) {
    Object.assign(this, { site, server, folder: site.folder });
    // The folder's own lock must not wait for the network.
    this.lock = new Lock(`${site.folder.name} sync`);
    /** By path, each file that the server will not take as it is: { print, sentence, time }. */
    this.refused = new Map();
    /** By path, when this tab last sent a file. */
    this.sentAt = new Map();
    // From the first keystroke until it is sent, this key says when a file was last typed in, and that it must not be erased.
    this.typedKey = (path) => `${site.folder.name} typed ${path}`;
    site.saving.drafts.listeners.push(({ path, time }) => localStorage.setItem(this.typedKey(path), time));
    site.folder.contents.fileChanged.connect((_, { type, oldValue }) => {
      if (type === "delete" || type === "rename") this.noteRemoval(oldValue?.path);
    });
  }

  get synced() {
    return this.folder.record.read().synced ?? {};
  }

  /** Change what is noted of a file, or with null forget it. */
  note(path, fields) {
    this.folder.record.amend((record) => {
      record.synced ??= {};
      if (fields) record.synced[path] = { ...record.synced[path], ...fields };
      else delete record.synced[path];
    });
  }

  /** Note a deletion, to send it. A file of the course's that is deleted is fetched again instead. */
  noteRemoval(removed) {
    const paths = Object.keys(this.synced).filter((path) => removed && isWithin(path, removed));
    for (const path of paths) {
      if (!this.site.editions.has(path)) this.note(path, { isRemoved: true });
      else if (!this.state?.withheld.includes(path)) this.site.bar.tell(this.site.say("site.link.comes-back", { file: path }));
    }
  }

  /** The paths, among these `files`, at which something was typed that the server does not have. */
  unsent(files) {
    const [{ synced }, typedIn] = [this, this.site.work.pathsIn(files)];
    const isUnsent = (path) => (typedIn.includes(path) || synced[path]?.print) && fingerprint(files.get(path)) !== synced[path]?.print;
    return this.pathsToKeep(files).filter(isUnsent);
  }

  /**
   * The paths that belong on the server. A lesson that was only run does, as it holds the student's progress.
   * A program that a cell wrote does not, since the notebook holds it.
   */
  pathsToKeep(files) {
    const { work } = this.site;
    const run = [...files.keys()].filter((path) => isNotebook(files.get(path)) && files.get(path).content.cells.some(hasRun));
    const paths = new Set([...work.pathsIn(files), ...run, ...Object.keys(this.synced)]);
    return [...paths].filter((path) => files.has(path) && !work.isCopyOfACell(path, files));
  }

  /** Note in the browser what is still unsent. If nothing is, whoever signs in here next may erase this student's work. */
  noteUnsent() {
    const unsent = this.unsent(this.site.saving.currentFiles());
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.typedKey("")));
    for (const key of keys) if (!unsent.map(this.typedKey).includes(key)) localStorage.removeItem(key);
    const isAllSent = unsent.length === 0;
    if (this.folder.record.read().isAllSent !== isAllSent) this.folder.record.amend((record) => (record.isAllSent = isAllSent));
  }

  /** Send and fetch all that differs. `state` is the server's last: its `files`, and the paths that are `withheld`. */
  async run(state, withAllOutputs) {
    this.state = state;
    if (withAllOutputs) this.sentAt.clear();
    if (this.stepsFor(state, await this.folder.files()).size === 0) return;
    await this.lock.hold(async () => {
      // Another tab may have done some of them in the meantime.
      for (const [path, step] of this.stepsFor(state, await this.folder.files())) {
        try {
          await step.call(this, path);
          this.refused.delete(path);
        } catch (error) {
          if (error instanceof Unreachable || !(error instanceof Refusal)) throw error;
          this.refused.set(path, { print: this.printOf(path), sentence: error.message, time: Date.now() });
        }
      }
    });
  }

  printOf(path) {
    return this.folder.known.has(path) ? fingerprint(this.folder.known.get(path)) : "";
  }

  /** By path, the method to call for each file that differs. */
  stepsFor(state, files) {
    const { synced } = this;
    const toKeep = new Set(this.pathsToKeep(files));
    const steps = new Map();
    for (const path of new Set([...files.keys(), ...Object.keys(synced), ...Object.keys(state.files)])) {
      const [model, noted, remote, refusal] = [files.get(path), synced[path], state.files[path], this.refused.get(path)];
      if (refusal?.print === this.printOf(path) && Date.now() < refusal.time + RETRY_REFUSED_MS) continue;
      const areOutputsDue = model?.last_modified !== noted?.stamp && Date.now() > (this.sentAt.get(path) ?? 0) + OUTPUTS_EVERY_MS;
      const isChanged = model && (areOutputsDue || fingerprint(model) !== noted?.print);
      const [revision, remoteRevision] = [noted?.revision ?? 0, remote?.revision ?? 0];
      if (state.withheld.includes(path)) {
        if (model) steps.set(path, this.withdraw);
      } else if (remote?.is_removed && remoteRevision > revision) {
        steps.set(path, () => this.followRemoval(path, remoteRevision));
      } else if (remoteRevision > revision) {
        steps.set(path, this.fetch);
      } else if (toKeep.has(path)) {
        // The server is behind if the teacher has restored a backup.
        if (isChanged || remoteRevision < revision) steps.set(path, this.send);
      } else if (noted?.print && (model || noted.isRemoved)) {
        steps.set(path, this.remove);
      } else if (!model && remote && !remote.is_removed) {
        steps.set(path, this.fetch);
      }
    }
    return steps;
  }

  /** Send a file as it is stored, and return the server's answer. */
  async upload(path, model) {
    const { say, course } = this.site;
    const [bytes, noted, { largestFileMb }] = [bytesOf(model), this.synced[path], course.link];
    // The server would cut the connection, which would look like a failure of the network.
    if (bytes.length > largestFileMb * 2 ** 20) throw new Refusal(say("site.link.too-large", { megabytes: largestFileMb }));
    if (isNotebook(model)) {
      // If the answer is lost, these cells will come back from the server, and must not pass for another computer's.
      const sent = changesIn(cellsOf(model), this.baseFor(path, model)).cells.map(cellDigest);
      this.note(path, { sent: [...new Set([...(noted?.sent ?? []), ...sent])].slice(-MOST_SENT) });
    }
    return this.server.write(path, bytes, noted?.revision ?? 0);
  }

  async send(path) {
    const model = this.folder.known.get(path);
    if (!model) return;
    const { revision, isBehind, isClosed } = await this.upload(path, model);
    if (isBehind) await this.fetch(path);
    else if (isClosed) this.state.withheld.push(path);
    else {
      this.noteAlike(path, revision, model, model.last_modified);
      this.state.files[path] = { revision, size: bytesOf(model).length };
      this.sentAt.set(path, Date.now());
    }
  }

  /** The digests of a notebook's cells as the server last had them or, if it never has, as the course gave them. */
  baseFor(path, model) {
    return this.synced[path]?.base ?? originOf(model)?.cells ?? [];
  }

  noteAlike(path, revision, model, stamp) {
    const base = isNotebook(model) ? baseOf(cellsOf(model)) : [];
    this.note(path, { revision, print: fingerprint(model), stamp, base, sent: [], isRemoved: false });
  }

  /** Take the server's file, with whatever was typed here and not sent. */
  async fetch(path) {
    const { folder } = this;
    const { bytes, revision } = await this.server.read(path, this.state.files[path]?.size);
    const theirs = { ...modelOf(path, bytes), last_modified: new Date(revision - this.server.lead).toISOString() };
    await folder.lock.hold(async () => {
      const own = await folder.read(path);
      const joined = own && this.unsent(folder.known).includes(path) ? await this.join(path, own, theirs) : theirs;
      const { last_modified } = await folder.write(path, joined);
      folder.noteByHand(path);
      this.noteAlike(path, revision, theirs, joined === theirs ? last_modified : null);
    });
  }

  /** The file that two computers' work makes. In a cell that both changed the later text wins, and the other version is set aside. */
  async join(path, own, theirs) {
    if (fingerprint(own) === fingerprint(theirs)) return theirs;
    // Running a notebook changes its date, but not when it was typed in.
    const typedAt = Number(localStorage.getItem(this.typedKey(path))) || Date.parse(own.last_modified);
    const isOwnLater = typedAt >= Date.parse(theirs.last_modified);
    const keepTheOther = () => this.folder.setAside(path, isOwnLater ? theirs : own, "other-computer");
    if (!isNotebook(own) || !isNotebook(theirs)) {
      await keepTheOther();
      return isOwnLater ? own : theirs;
    }
    const changes = { ...changesIn(cellsOf(own), this.baseFor(path, own)), earlier: this.synced[path]?.sent };
    const undisputed = changes.cells.filter((cell) => !merge({ ...changes, cells: [cell] }, cellsOf(theirs)).hasConflict);
    if (undisputed.length < changes.cells.length) await keepTheOther();
    return withDraft(theirs, isOwnLater ? changes : { ...changes, cells: undisputed }).model;
  }

  /** Tell the server that the student has removed a file here. */
  async remove(path) {
    const { revision, isBehind } = await this.server.write(path, null, this.synced[path].revision);
    // Another computer has changed it since, so it comes back.
    if (isBehind) this.note(path, null);
    else this.note(path, { revision, print: "", base: [], isRemoved: false });
  }

  /** Remove a file that the student has removed on another computer, unless they have since typed in it here. */
  async followRemoval(path, revision) {
    const { folder, site } = this;
    await site.saving.saveAll();
    if (folder.known.has(path) && this.printOf(path) === this.synced[path]?.print) {
      await site.saving.close(path);
      await folder.lock.hold(() => folder.remove(path));
    }
    this.note(path, { revision, print: "", base: [], isRemoved: false });
  }

  /** Take a file of a closed stage out of the browser, once the server has all that was typed in it. */
  async withdraw(path) {
    const { folder, site } = this;
    const [name, wasOpen] = [nameOf(site, path), site.saving.widgets().some(({ context }) => context.path === path)];
    await site.saving.saveAll();
    await site.saving.close(path);
    await site.saving.drafts.saveOthers();
    const model = await folder.read(path);
    const answer = this.unsent(folder.known).includes(path) ? await this.upload(path, model) : {};
    // Only just after the closing can the server ask for a merge. The result is then sent at the next run.
    if (answer.isBehind) return this.fetch(path);
    await folder.lock.hold(async () => {
      const present = await folder.read(path);
      // Another tab may have saved more in the meantime.
      if (!present || !model || fingerprint(present) !== fingerprint(model)) return;
      this.note(path, null);
      await folder.remove(path);
    });
    if (answer.isKeptApart) site.bar.tell(site.say("site.link.kept-apart", { file: name }));
    else if (wasOpen) site.bar.tell(site.say("site.link.just-closed", { file: name }), NEWS_SHOWN_MS);
    if (wasOpen) site.home.open();
  }
}
