// The bar above the page: the buttons that take work away and back, and under them the notices of `notices.js`.
import { downloadAll, downloadOne } from "./download.js";
import { isNotebook, isNotebookPath } from "./files.js";
import { downloadState, namesOf, notices } from "./notices.js";
import { Refusal, takeBack } from "./take-back.js";

const REFRESH_MS = 400;
const STYLE = `
#site-bar { min-height: 44px; font: var(--jp-ui-font-size1) / 1.25 var(--jp-ui-font-family); }
#site-bar .site-row { display: flex; flex-wrap: wrap; gap: 4px 8px; align-items: center; min-height: 44px; padding: 4px 10px;
  box-sizing: border-box; color: var(--jp-ui-font-color1); background: var(--jp-layout-color2); }
#site-bar .site-row > span { flex: 1 1 24em; overflow-wrap: anywhere; }
#site-bar .site-warning { color: #3d2e00; background: #ffe9a8; }
#site-notices { max-height: 35vh; overflow: auto; }
#site-notices .site-row { color: #0d2a4d; background: #dcebfc; border-top: 1px solid white; }
#site-notices .site-urgent { color: white; background: #b71c1c; }
#site-bar button { padding: 5px 10px; font: inherit; white-space: nowrap; cursor: pointer; border-radius: 4px;
  color: var(--jp-ui-font-color1); background: var(--jp-layout-color1); border: 1px solid var(--jp-border-color0); }
#site-bar #site-download { color: white; background: #1565c0; border-color: #1565c0; }`;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Screen readers read a text again each time that it is set. */
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export class Bar {
  constructor(site) {
    const { say } = site;
    this.site = site;
    this.message = "";
    const picker = element("input", { type: "file", multiple: true, hidden: true });
    picker.onchange = () => this.attempt(() => this.takeBack([...picker.files]).finally(() => (picker.value = "")));
    this.state = element("span");
    this.download = this.button({ id: "site-download", label: say("site.download"), act: () => this.downloadWith(downloadAll) });
    this.handIn = this.button({ id: "site-hand-in", label: say("site.download-one"), act: () => this.downloadWith(downloadOne) });
    const takeBack = this.button({ id: "site-take-back", label: say("site.take-back"), act: () => picker.click() });
    this.mainRow = element("div", { className: "site-row" }, this.state, this.download, this.handIn, takeBack, picker);
    this.notices = element("div", { id: "site-notices" });
    this.rows = element("div", {}, this.mainRow, this.notices);
    this.rows.setAttribute("role", "status");
    this.rows.setAttribute("aria-atomic", "false");
    this.node = element("div", {}, element("style", { textContent: STYLE }), this.rows);
    this.refresh();
  }

  button({ id, label, act }) {
    const button = element("button", { id, textContent: label });
    button.onclick = ({ detail: clicks }) => {
      // Otherwise the next space that the student types would press the button again.
      if (clicks > 0) button.blur();
      // The second half of a double click may land on a button that has only just appeared.
      if (clicks <= 1) this.attempt(act);
    };
    return button;
  }

  /** Keep the bar up to date. `widget` is the Lumino widget that holds it, whose height is only its `min-height`. */
  follow(widget) {
    setInterval(() => this.refresh(), REFRESH_MS);
    this.site.app.shell.currentChanged.connect(() => this.refresh());
    new ResizeObserver(() => {
      this.node.style.minHeight = `${this.rows.offsetHeight}px`;
      widget.parent.fit();
    }).observe(this.rows);
  }

  /** Show a message until the next click on one of the bar's buttons. */
  tell(message) {
    this.message = message;
    this.refresh();
  }

  async attempt(act) {
    this.message = "";
    try {
      await act();
    } catch (error) {
      this.message = error instanceof Refusal ? error.message : this.site.say("site.failed", { cause: error.message });
    }
    this.refresh();
  }

  /** Download with a function of `download.js`. A missing name never holds a download back: the bar asks for it after. */
  async downloadWith(download) {
    const student = await download(this.site, this.current());
    if (!student) this.tell(this.site.say("site.no-name"));
  }

  async takeBack(files) {
    if (files.length === 0) return;
    const { saving, editions, say } = this.site;
    const before = this.current();
    const paths = await takeBack(this.site, files);
    const notebooks = paths.filter(isNotebookPath);
    const inFront = notebooks.includes(before) ? before : (notebooks.find((path) => this.isAssignment(path)) ?? notebooks[0] ?? before);
    if (inFront) saving.open(inFront);
    const sentences = [say("site.taken-back", { files: namesOf(paths, say) })];
    if (notebooks.length === 0) sentences.push(say("site.no-notebook-taken"));
    // The file in front gets a notice of its own.
    const older = paths.filter((path) => path !== inFront && editions.isOlder(path));
    if (older.length > 0) sentences.push(say("site.others-older", { files: namesOf(older, say) }));
    this.tell(sentences.join(" "));
  }

  current() {
    return this.site.app.shell.currentWidget?.context?.path ?? "";
  }

  isAssignment(path) {
    const model = this.site.folder.known.get(path);
    return isNotebook(model) && model.content.cells.some((cell) => cell.metadata?.nbgrader?.solution);
  }

  refresh() {
    const { site } = this;
    const [current, files] = [this.current(), site.saving.currentFiles()];
    const [allWork, waiting] = [site.work.pathsIn(files), site.work.notDownloaded(files)];
    setText(this.state, downloadState(site, allWork, waiting));
    this.mainRow.classList.toggle("site-warning", waiting.length > 0);
    this.download.hidden = allWork.length === 0;
    this.handIn.hidden = !this.isAssignment(current) || Boolean(site.folder.keptAs(current));
    this.handIn.title = current;

    const dismiss = { id: "site-dismiss", label: site.say("site.dismiss"), act: () => {} };
    const shown = [...(this.message ? [{ text: this.message, actions: [dismiss] }] : []), ...notices(site, current)];
    const texts = shown.map(({ text }) => text).join("\n");
    if (texts === this.shownTexts) return;
    this.shownTexts = texts;
    this.notices.replaceChildren(...shown.map((notice) => this.row(notice)));
  }

  row({ text, actions, isUrgent }) {
    const buttons = actions.map((action) => this.button(action));
    return element("div", { className: isUrgent ? "site-row site-urgent" : "site-row" }, element("span", {}, text), ...buttons);
  }
}
