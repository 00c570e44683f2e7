// The bar above the page: the buttons that take work away and back, and under them the notices of `notices.js`.
// With a class link, work is kept by the teacher's machine, and the link's own part takes the place of those buttons.
import { downloadAll, downloadOne } from "./download.js";
import { element, setText } from "./elements.js";
import { isNotebook, isNotebookPath } from "./files.js";
import { downloadState, notices } from "./notices.js";
import { Refusal, takeBack } from "./take-back.js";
import { namesOf } from "./titles.js";

const REFRESH_MS = 400;
const TABLE_FILE = /\.[ct]sv$/i;

export class Bar {
  constructor(site) {
    const { say } = site;
    this.site = site;
    this.message = "";
    const picker = (this.picker = element("input", { type: "file", multiple: true, hidden: true }));
    picker.onchange = () => this.attempt(() => this.takeBack([...picker.files]).finally(() => (picker.value = "")));
    this.state = element("span");
    this.download = this.button({ id: "site-download", label: say("site.download"), act: () => this.downloadWith(downloadAll) });
    this.handIn = this.button({ id: "site-hand-in", label: say("site.download-one"), act: () => this.downloadWith(downloadOne) });
    this.upload = this.button({ id: "site-take-back", label: say("site.take-back"), act: () => this.chooseFiles() });
    this.files = this.button({ id: "site-files", label: say("site.files"), act: () => site.shell.showFiles(!site.shell.showsFiles) });
    this.files.title = say("site.files-hint");
    const buttons = element("div", { className: "site-buttons" }, this.download, this.handIn, this.upload, this.files, picker);
    this.mainRow = element("div", { className: "site-row", hidden: true }, this.state, buttons);
    this.notices = element("div", { id: "site-notices" });
    this.rows = element("div", { role: "status", "aria-atomic": "false" }, this.mainRow, this.notices);
    this.node = element("div", { role: "region", "aria-label": say("site.bar") }, this.rows);
  }

  /** A button that runs `act`, and says in the bar why if that fails. */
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
    this.refresh();
    this.acceptDrops();
    setInterval(() => this.refresh(), REFRESH_MS);
    this.site.app.shell.currentChanged.connect(() => this.refresh());
    new ResizeObserver(() => {
      this.node.style.minHeight = `${this.rows.offsetHeight}px`;
      widget.parent.fit();
    }).observe(this.rows);
  }

  /** Take a file that is dropped anywhere, while JupyterLab's list of files is not there to take it. */
  acceptDrops() {
    const accept = (event) => {
      if (this.site.shell.showsFiles || !event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      if (event.type === "drop") this.attempt(() => this.takeBack([...event.dataTransfer.files]));
    };
    for (const type of ["dragover", "drop"]) addEventListener(type, accept, true);
  }

  chooseFiles() {
    this.picker.click();
  }

  /** Show a message until the next click on one of the bar's buttons, or for `milliseconds` if that is given. */
  tell(message, milliseconds) {
    this.message = message;
    if (milliseconds) setTimeout(() => this.message === message && this.tell(""), milliseconds);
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
    this.site.home.refresh();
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
    const sentences = [say("site.taken-back", { files: namesOf(this.site, paths) })];
    if (notebooks.length === 0) sentences.push(say(paths.every((path) => TABLE_FILE.test(path)) ? "site.table-taken" : "site.no-notebook-taken"));
    // The file in front gets a notice of its own.
    const older = paths.filter((path) => path !== inFront && editions.isOlder(path));
    if (older.length > 0) sentences.push(say("site.others-older", { files: namesOf(this.site, older) }));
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
    if (site.link) {
      if (this.state.parentNode) this.state.replaceWith(site.link.barPart);
      site.link.refresh(current);
    } else {
      setText(this.state, downloadState(site, allWork, waiting));
      this.mainRow.classList.toggle("site-warning", waiting.length > 0);
    }
    // The notice about a failing storage asks for a download, with or without a link.
    const offersFiles = !site.link || site.shell.showsFiles || site.saving.hasFailed;
    this.download.hidden = !offersFiles || allWork.length === 0;
    this.handIn.hidden = !offersFiles || !this.isAssignment(current) || Boolean(site.folder.keptAs(current));
    this.handIn.title = site.titleOf(current);
    this.upload.hidden = !offersFiles;
    this.files.setAttribute("aria-pressed", site.shell.showsFiles);
    this.mainRow.hidden = false;

    const dismiss = { id: "site-dismiss", label: site.say("site.dismiss"), act: () => {} };
    const shown = [...(this.message ? [{ text: this.message, actions: [dismiss] }] : []), ...notices(site, current)];
    shown.push(...(site.link?.notices() ?? []));
    const texts = shown.map(({ text }) => text).join("\n");
    if (texts === this.shownTexts) return;
    this.shownTexts = texts;
    this.notices.replaceChildren(...shown.map((notice) => this.row(notice)));
  }

  row({ text, actions = [], isUrgent }) {
    const buttons = actions.map((action) => this.button(action));
    return element("div", { className: isUrgent ? "site-row site-urgent" : "site-row" }, element("span", {}, text), ...buttons);
  }
}
