// Decides when this tab's open documents are saved, and gives the student's files as they stand in all tabs.
import { OpenDocument } from "./document.js";
import { Drafts, withDraft } from "./drafts.js";
import { isWithin } from "./folder.js";

// An open tab saves its own draft well within this time. A draft that is still there was left by a tab that closed.
const LEFT_DRAFT_MS = 3000;
// What one tab writes to localStorage takes a moment to reach the others.
const DRAFT_TRAVEL_MS = 250;
const PATIENCE_MS = 5000;

export class Saving {
  constructor(app, documentManager, folder) {
    Object.assign(this, { app, documentManager, folder });
    this.drafts = new Drafts(folder);
    /** Each OpenDocument, by its JupyterLab context. */
    this.documents = new Map();
    for (const factory of ["Notebook", "Editor"]) {
      app.docRegistry.addWidgetExtension(factory, { createNew: (widget, context) => void this.adopt(widget, context) });
    }
    folder.listeners.push((change) => this.followOtherTab(change));
    // In this tab, an upload or a cell may write a file that is open.
    folder.contents.fileChanged.connect((_, { newValue }) => {
      for (const opened of this.documents.values()) if (opened.path === newValue?.path && !opened.isSaving) opened.saveIn(0);
    });
    // A tab in the background may be frozen, or dropped with no further event.
    document.addEventListener("visibilitychange", () => this.saveAll());
    addEventListener("focus", () => this.saveAll());
    setInterval(() => this.drafts.saveOthers(LEFT_DRAFT_MS).catch(console.warn), LEFT_DRAFT_MS);
  }

  async adopt(widget, context) {
    // A tab that is closed just after a keystroke would otherwise ask whether to save.
    const close = widget.close.bind(widget);
    widget.close = () => (context.model.dirty ? withPatience(this.saveAll()).then(() => widget.isDisposed || close()) : close());
    context.save = () => context.ready.then(() => this.saveAll());
    await context.ready;
    // One file can be shown in several views.
    if (this.documents.has(context) || context.isDisposed) return;
    const opened = new OpenDocument(context, this.folder, this.drafts);
    this.documents.set(context, opened);
    context.disposed.connect(() => this.documents.delete(context));
    // The file may have changed while it was loading.
    await opened.save();
  }

  followOtherTab({ path, removed }) {
    for (const opened of this.documents.values()) {
      if (removed && isWithin(opened.path, removed) && !opened.draft) this.close(opened.path);
      else if (opened.path === path) opened.save();
    }
  }

  get hasFailed() {
    return [...this.documents.values()].some((opened) => opened.hasFailed);
  }

  /** Save all that has been typed, in this tab or in another. */
  async saveAll() {
    await this.drafts.saveOthers().catch(console.warn);
    await Promise.all([...this.documents.values()].map((opened) => opened.save()));
  }

  /** Save the documents of this tab in which something was typed, or give up if the storage is slow. */
  async saveTyped() {
    const typedIn = [...this.documents.values()].filter(({ draft }) => draft);
    await withPatience(Promise.all(typedIn.map((opened) => opened.save())));
  }

  /** Every file's model by its path, with what is typed in any tab and not saved yet. */
  currentFiles() {
    const files = new Map(this.folder.known);
    const own = [...this.documents.values()].filter(({ draft }) => draft).map(({ draft }) => draft);
    for (const draft of [...this.drafts.others().map((other) => other.draft), ...own]) {
      files.set(draft.path, withDraft(files.get(draft.path), draft).model);
    }
    return files;
  }

  /** `currentFiles`, after saving and reading the storage again. It answers even if the storage is full or stuck. */
  async latestFiles() {
    await pause(DRAFT_TRAVEL_MS);
    await withPatience(this.saveAll().then(() => this.folder.read("")).catch(console.warn));
    return this.currentFiles();
  }

  widgets() {
    return [...this.app.shell.widgets("main")].filter(({ context }) => context);
  }

  open(path) {
    this.documentManager.openOrReveal(path);
  }

  /** Close a file's views and stop its Python. What was typed in it and is not saved stays as a draft. */
  async close(path) {
    const views = this.widgets().filter(({ context }) => context.path === path);
    const stopping = views[0]?.context.sessionContext.session?.shutdown();
    views.forEach((view) => view.dispose());
    await stopping?.catch(console.warn);
  }
}

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

const withPatience = (promise) => Promise.race([promise, pause(PATIENCE_MS)]);
