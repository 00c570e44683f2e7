// One open notebook or text file, kept in step with the stored file, which other tabs may change too.
//
// This replaces JupyterLab's saving, which writes the whole screen over the file or asks the student to choose.
import { cellsOf, isNotebook, withCells, withMetadata } from "./files.js";
import { baseOf, cellDigest, changesIn, isEmpty, merge } from "./merge.js";
import { cellsOnScreen, showCells, typedOnScreen } from "./screen.js";

const SAVE_AFTER_MS = 800;
const RETRY_MS = 3000;
// How many earlier states of its edited cells a draft remembers. Another tab may have saved any of them.
const MOST_EARLIER = 300;

export class OpenDocument {
  /** `context` is JupyterLab's object for the open file, and is ready. */
  constructor(context, folder, drafts) {
    Object.assign(this, { context, folder, drafts, model: context.model });
    this.draftKey = drafts.newKey();
    /** What has been typed and is not saved yet, or null. */
    this.draft = null;
    this.hasFailed = false;
    this.markSaved(cellsOnScreen(this.model));
    this.model.contentChanged.connect(() => this.onChange());
    context.disposed.connect(() => this.close());
  }

  get path() {
    return this.context.path;
  }

  markSaved(cells) {
    this.base = baseOf(cells);
    // Whole cells, to tell which ones have been run here since.
    this.savedCells = new Set(cells.map((cell) => JSON.stringify(cell)));
  }

  onChange() {
    if (this.isClosed || this.isUpdatingScreen) return;
    const isDrafted = this.updateDraft();
    this.saveIn(isDrafted ? SAVE_AFTER_MS : 0);
  }

  /** Returns whether the draft could be stored. */
  updateDraft() {
    const changes = changesIn(typedOnScreen(this.model), this.base);
    const earlier = new Set([...(this.draft?.earlier ?? []), ...changes.cells.map(cellDigest)]);
    const draft = { ...changes, earlier: [...earlier].slice(-MOST_EARLIER), path: this.path, time: Date.now() };
    this.draft = isEmpty(changes) ? null : draft;
    return this.drafts.put(this.draftKey, this.draft);
  }

  /** Further changes do not put off a save that is already due, so that steady typing is saved too. */
  saveIn(milliseconds) {
    this.timer ??= setTimeout(() => this.save(), milliseconds);
  }

  /** Save what changed here, and show what changed elsewhere. After a failure, it tries again by itself. */
  async save() {
    clearTimeout(this.timer);
    this.timer = null;
    try {
      await this.folder.lock.hold(() => {
        this.isSaving = true;
        return this.synchronize().finally(() => (this.isSaving = false));
      });
      this.hasFailed = false;
    } catch (error) {
      if (this.isClosed) return;
      console.warn(error);
      this.hasFailed = true;
      this.saveIn(RETRY_MS);
    }
  }

  async synchronize() {
    const { folder, path } = this;
    const stored = await folder.read(path);
    if (this.isClosed) return;
    if (this.mergedWith(stored).hasConflict) await folder.setAside(path, stored, "other-tab");
    if (this.isClosed) return;

    // Nothing waits from here to the write, so no keystroke can fall between reading the screen and updating it.
    const { cells, theirs, isChanged } = this.mergedWith(stored);
    this.show(cells, stored);
    const shown = cellsOnScreen(this.model);
    if (isChanged) {
      // If the write fails, all that the screen has beyond the stored file must still count as unsaved.
      this.base = baseOf(theirs);
      this.updateDraft();
      const file = withCells(stored, cells);
      await folder.write(path, this.model.cells ? withMetadata(file, this.model.metadata) : file);
      folder.noteByHand(path);
      if (this.isClosed) return;
    }
    this.markSaved(shown);
    this.updateDraft();
    this.model.dirty = Boolean(this.draft || this.timer);
  }

  /** The cells that the file should now hold, those that it holds (`theirs`), and whether they differ. */
  mergedWith(stored) {
    const onScreen = cellsOnScreen(this.model);
    const changes = { ...changesIn(onScreen, this.base), earlier: this.draft?.earlier };
    const theirs = stored ? this.cellsIn(stored) : [];
    // The browser may have erased its storage, and then the screen has the only copy.
    if (theirs.length === 0) return { cells: onScreen, theirs, isChanged: true, hasConflict: false };
    const { cells, hasConflict } = merge(changes, theirs);
    // A cell that was run here brings its new outputs, unless the other side has changed its text.
    const unsaved = onScreen.filter((cell) => !this.savedCells.has(JSON.stringify(cell)));
    const freshest = (cell) => unsaved.find((own) => own.id === cell.id && cellDigest(own) === cellDigest(cell)) ?? cell;
    return { cells: cells.map(freshest), theirs, isChanged: !isEmpty(changes) || unsaved.length > 0, hasConflict };
  }

  /** The stored file's cells. A notebook may also be open in the text editor, which shows its JSON on one line. */
  cellsIn(stored) {
    const isShownAsText = !this.model.cells && isNotebook(stored);
    return cellsOf(isShownAsText ? { format: "text", content: JSON.stringify(stored.content) } : stored);
  }

  show(cells, stored) {
    this.isUpdatingScreen = true;
    try {
      showCells(this.model, cells);
      // The notebook's name and edition change when another tab takes a file back, or moves to a new statement.
      if (this.model.cells && isNotebook(stored)) this.model.setMetadata("autograder", stored.content.metadata?.autograder);
    } finally {
      this.isUpdatingScreen = false;
    }
  }

  close() {
    this.isClosed = true;
    clearTimeout(this.timer);
    this.drafts.release(this.draftKey);
  }
}
