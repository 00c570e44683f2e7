// The bar above the page: what is not downloaded yet, and the buttons that take work away and back.

const REFRESH_MS = 400;
const STYLE = `
#site-bar { display: flex; gap: 8px; align-items: center; min-height: 44px; padding: 0 10px; box-sizing: border-box;
  font: var(--jp-ui-font-size1) / 1.25 var(--jp-ui-font-family); color: var(--jp-ui-font-color1);
  background: var(--jp-layout-color2); }
#site-bar.site-warning { color: #3d2e00; background: #ffe9a8; }
#site-bar [role=status] { flex: 1; max-height: 100%; overflow: auto; }
#site-bar button { padding: 5px 10px; font: inherit; white-space: nowrap; cursor: pointer; border-radius: 4px;
  color: var(--jp-ui-font-color1); background: var(--jp-layout-color1); border: 1px solid var(--jp-border-color0); }
#site-bar #site-download { color: white; background: #1565c0; border-color: #1565c0; }`;

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

export class Bar {
  constructor(app, folder, say) {
    Object.assign(this, { app, folder, say, message: "" });
    const button = (id, textContent, act) => element("button", { id, textContent, onclick: () => this.attempt(act) });
    const picker = element("input", { type: "file", hidden: true });
    picker.onchange = () => this.attempt(() => this.takeBack(picker.files[0]).finally(() => (picker.value = "")));
    this.status = element("span");
    this.status.setAttribute("role", "status");
    this.dismiss = button("site-dismiss", say("site.dismiss"), () => {});
    this.latest = button("site-latest", say("site.show-latest"), () => folder.showLatest(this.current(), say("site.latest-label")));
    this.download = button("site-download", "", () => folder.download(this.target));
    const takeBack = button("site-take-back", say("site.take-back"), () => picker.click());
    this.node = element("div");
    this.node.append(element("style", { textContent: STYLE }), this.status, this.dismiss, this.latest, this.download, takeBack, picker);
    this.refresh();
  }

  follow() {
    setInterval(() => this.refresh(), REFRESH_MS);
    this.app.shell.currentChanged.connect(() => this.refresh());
    addEventListener("beforeunload", (event) => this.folder.notDownloaded().length > 0 && event.preventDefault());
  }

  /** A message stays until the next click on the bar. */
  tell(message) {
    this.message = message;
    this.refresh();
  }

  async attempt(act) {
    this.message = "";
    try {
      await act();
    } catch (error) {
      this.message = this.say("site.failed", { cause: error.message });
    }
    this.refresh();
  }

  async takeBack(file) {
    if (!file) return;
    const done = await this.folder.takeBack(file, this.say("site.kept-label"));
    if (!done) this.tell(this.say("site.not-a-notebook", { file: file.name }));
    else if (done.kept) this.tell(this.say("site.kept", { file: done.path, kept: done.kept }));
  }

  current() {
    return this.app.shell.currentWidget?.context?.path ?? "";
  }

  refresh() {
    const { folder, say } = this;
    const [current, waiting] = [this.current(), folder.notDownloaded()];
    const isOlder = folder.isOlder(current);
    this.target = folder.isWork(current) ? current : waiting[0];
    const state = waiting.length > 0 ? say("site.not-downloaded", { files: waiting.join(", ") }) : say("site.nothing-waits");
    const setText = (node, text) => node.textContent !== text && (node.textContent = text);
    setText(this.status, this.message || (isOlder ? `${say("site.older")} ${state}` : state));
    setText(this.download, say("site.download", { file: this.target }));
    this.download.hidden = !this.target;
    this.dismiss.hidden = !this.message;
    this.latest.hidden = !isOlder;
    this.node.classList.toggle("site-warning", Boolean(this.message) || isOlder || waiting.length > 0);
  }
}
