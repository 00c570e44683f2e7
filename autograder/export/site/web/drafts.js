// Drafts: what was typed since a file was last saved, as the changes of `merge.js` with their `path` and `time`.
//
// Saving to IndexedDB takes time, which a page that is reloaded or closed does not get, and an iPad gives no warning.
// localStorage is written at once, so each keystroke goes there first. Any tab saves the drafts that it finds.
import { cellsOf, withCells } from "./files.js";
import { merge } from "./merge.js";

export class Drafts {
  constructor(folder) {
    this.folder = folder;
    this.prefix = `${folder.name} draft `;
    this.ownKeys = new Set();
    /** Until the course's files are laid, a draft whose file is missing waits: it has only the cells that were edited. */
    this.isCourseLaid = false;
    /** Functions to call with each new draft. */
    this.listeners = [];
  }

  /** A key for the drafts of one open document of this tab. */
  newKey() {
    const key = this.prefix + crypto.getRandomValues(new Uint32Array(2)).join("-");
    this.ownKeys.add(key);
    return key;
  }

  /** Store a draft, or remove it if it is null. Returns whether localStorage had room. */
  put(key, draft) {
    try {
      if (draft) localStorage.setItem(key, JSON.stringify(draft));
      else localStorage.removeItem(key);
      if (draft) this.listeners.forEach((listener) => listener(draft));
      return true;
    } catch {
      return false;
    }
  }

  /** Leave the draft of a document that has closed to `saveOthers`. */
  release(key) {
    this.ownKeys.delete(key);
  }

  /** The drafts of other tabs, of earlier pages and of closed documents, the oldest first. `minimumAge` is in milliseconds. */
  others(minimumAge = -Infinity) {
    const found = [];
    for (const [key, text] of Object.entries(localStorage)) {
      if (key.startsWith(this.prefix) && !this.ownKeys.has(key)) found.push({ key, text, draft: JSON.parse(text) });
    }
    const latest = Date.now() - minimumAge;
    return found.filter(({ draft }) => draft.time <= latest).sort((one, other) => one.draft.time - other.draft.time);
  }

  /** Save each of `others()` in its file. */
  async saveOthers(minimumAge) {
    if (this.others(minimumAge).length === 0) return;
    await this.folder.lock.hold(async () => {
      for (const { key, text, draft } of this.others(minimumAge)) {
        const stored = await this.folder.read(draft.path);
        if (!stored && !this.isCourseLaid) continue;
        await this.save(draft, stored);
        // Its tab may still be open, and may have typed more in the meantime.
        if (localStorage.getItem(key) === text) localStorage.removeItem(key);
      }
    });
  }

  async save(draft, stored) {
    const { folder } = this;
    const { model, hasConflict } = withDraft(stored, draft);
    // Of two versions of one cell, the one that was typed last keeps the file's name.
    if (hasConflict && draft.time < Date.parse(stored.last_modified)) {
      await folder.setAside(draft.path, { ...model, last_modified: new Date(draft.time).toISOString() }, "other-tab");
      return;
    }
    if (hasConflict) await folder.setAside(draft.path, stored, "other-tab");
    await folder.write(draft.path, model);
    folder.noteByHand(draft.path);
  }
}

/** A stored file, which may be missing, with a draft applied to it. */
export function withDraft(stored, draft) {
  const { cells, hasConflict } = merge(draft, stored ? cellsOf(stored) : []);
  return { model: withCells(stored, cells), hasConflict };
}
