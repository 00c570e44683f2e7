// What is shown of JupyterLab: by default only the course's pages, under their titles, and all of it on request.
//
// `site.css` does the hiding, so that nothing of it is stored in JupyterLab's own layout.
import { setText } from "./elements.js";

export class Shell {
  /** `tabRenderer` is the object with which JupyterLab draws its tabs. */
  constructor(site, tabRenderer) {
    this.site = site;
    // These last as long as the browser's tab, so the next student at this computer starts afresh.
    this.filesKey = `${site.folder.name} shows files`;
    this.frontKey = `${site.folder.name} in front`;
    this.showsFiles = sessionStorage.getItem(this.filesKey) === "true";
    document.body.classList.toggle("site-plain", !this.showsFiles);
    this.labelTabs(tabRenderer);
    // The browser's own menu has what students look for there: copy and paste.
    addEventListener("contextmenu", (event) => this.showsFiles || event.stopPropagation(), true);
  }

  /** Once JupyterLab has restored its tabs, choose the one in front. `linkedPath` is the file that the address names, if any. */
  start(linkedPath) {
    const { app, folder, home, saving, say } = this.site;
    const isReloaded = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
    const wasInFront = sessionStorage.getItem(this.frontKey);
    home.attach();
    this.arrange();
    const inFront = linkedPath ?? (isReloaded ? wasInFront : null);
    if (folder.known.has(inFront)) saving.open(inFront);
    else home.open();

    const noteFront = () => sessionStorage.setItem(this.frontKey, app.shell.currentWidget?.context?.path ?? "");
    app.shell.currentChanged.connect(() => {
      noteFront();
      this.nameThePage();
    });
    noteFront();
    // A link to a file, or a shortcut, opens a side panel.
    app.shell.layoutModified.connect(() => this.showsFiles || this.closePanels());
    // JupyterLab writes its own title each time that it stores its layout.
    new MutationObserver(() => this.nameThePage()).observe(document.querySelector("title"), { childList: true });
    this.nameThePage();
    // JupyterLab neither translates this link nor puts it in a landmark.
    const skipLink = document.getElementById("jp-skiplink");
    setText(skipLink.querySelector("a"), say("site.skip"));
    Object.assign(skipLink, { role: "navigation", ariaLabel: say("site.skip") });
  }

  /** Show or hide JupyterLab's menus, side bars and file names. */
  showFiles(showsFiles) {
    this.showsFiles = showsFiles;
    sessionStorage.setItem(this.filesKey, showsFiles);
    document.body.classList.toggle("site-plain", !showsFiles);
    this.arrange();
  }

  arrange() {
    const { shell } = this.site.app;
    if (this.showsFiles) shell.activateById("filebrowser");
    else {
      // The other mode has no tabs, and so no way home.
      shell.mode = "multiple-document";
      this.closePanels();
      for (const widget of [...shell.widgets("main")]) if (widget.content?.hasClass("jp-Launcher")) widget.dispose();
    }
    // Lumino measures its panels, and draws a tab, only when it is told of a change.
    for (const panel of [...shell.children(), shell]) panel.fit();
    for (const { title } of shell.widgets("main")) title.dataset = { ...title.dataset };
  }

  closePanels() {
    const { shell } = this.site.app;
    if (!shell.leftCollapsed) shell.collapseLeft();
    if (!shell.rightCollapsed) shell.collapseRight();
  }

  /** Draw a document's title on its tab. Its real label must stay, since JupyterLab renames a file whose label changes. */
  labelTabs(renderer) {
    const { renderTab } = renderer;
    const titleFor = ({ title }) => !this.showsFiles && title.owner.context && this.site.titleOf(title.owner.context.path);
    for (const part of ["renderLabel", "renderCloseIcon"]) {
      const render = renderer[part];
      renderer[part] = (data) => render.call(renderer, titleFor(data) ? { ...data, title: { label: titleFor(data) } } : data);
    }
    renderer.renderTab = (data) => {
      const tab = renderTab.call(renderer, data);
      if (titleFor(data)) tab.attrs.title = titleFor(data);
      return tab;
    };
  }

  nameThePage() {
    const { app, course, titleOf } = this.site;
    const path = app.shell.currentWidget?.context?.path;
    setText(document.querySelector("title"), path ? `${titleOf(path)} – ${course.outline.title}` : course.outline.title);
  }
}
