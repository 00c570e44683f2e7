// The home page's place in JupyterLab: a first tab that cannot be closed. `home-page.js` draws what it shows.
import { element } from "./elements.js";
import { drawHome } from "./home-page.js";
import { nextThing, stepsOf } from "./steps.js";
import { listedPages } from "./titles.js";

const FOCUSABLE = "a, button, input, select, textarea, summary, [tabindex]";

export class Home {
  /** `Widget` is Lumino's class. */
  constructor(site, Widget) {
    this.site = site;
    this.node = element("div", { id: "site-home" });
    this.widget = new Widget({ node: this.node });
    Object.assign(this.widget.title, { label: site.say("site.home"), className: "site-home-tab", closable: false });
    Object.assign(this.widget, {
      onAfterShow: () => this.refresh(),
      onActivateRequest: () => this.node.contains(document.activeElement) || this.node.querySelector("h1")?.focus({ preventScroll: true }),
      // "Close All Tabs" asks even those that have no cross.
      onCloseRequest: () => {},
    });
    const followFiles = () => site.folder.files().then(() => this.widget.isVisible && this.refresh());
    site.folder.listeners.push(followFiles);
    site.folder.contents.fileChanged.connect(followFiles);
  }

  /** Add the page as the first tab, behind the one that is in front. */
  attach() {
    const { shell } = this.site.app;
    const [first] = shell.widgets("main");
    shell.add(this.widget, "main", { mode: "tab-before", ref: first?.id, activate: false });
    this.refresh();
  }

  open() {
    if (!this.widget.isAttached) this.attach();
    this.refresh();
    this.site.app.shell.activateById(this.widget.id);
  }

  /** Draw the page again if anything on it has changed. The focus and the scroll stay where they are. */
  refresh() {
    const { site } = this;
    const { outline } = site.course;
    const files = site.saving.currentFiles();
    const stages = outline.stages.map((stage) => ({ stage, steps: stepsOf(site, stage, files), note: site.link?.stageNote(stage.id) }));
    const allSteps = stages.flatMap(({ steps }) => steps);
    const view = { outline, stages, next: nextThing(site, allSteps, files), greeting: site.link?.greeting(), own: this.ownFiles(files, allSteps) };

    // A page that is replaced swallows a click in progress, and sends a screen reader back to its top.
    const drawn = JSON.stringify(view, (key, value) => (key === "savedAt" ? undefined : value instanceof Element ? value.outerHTML : value));
    if (drawn === this.drawn) return;
    this.drawn = drawn;
    const [restoreFocus, { scrollTop }] = [this.noteFocus(), this.node];
    this.node.replaceChildren(drawHome(site, view));
    this.node.scrollTop = scrollTop;
    restoreFocus();
  }

  /** The student's files that the outline does not lead to, as { path, title }. Programs that a cell wrote are left out. */
  ownFiles(files, steps) {
    const { work, course, titleOf } = this.site;
    const listed = new Set([...listedPages(course.outline), ...steps].map(({ path }) => path));
    const own = work.pathsIn(files).filter((path) => !listed.has(path) && !work.isCopyOfACell(path, files));
    return own.map((path) => ({ path, title: titleOf(path) }));
  }

  /** Returns a function that gives the focus to whatever has taken the place of the element that has it now. */
  noteFocus() {
    const focused = document.activeElement;
    if (focused === this.node || !this.node.contains(focused)) return () => {};
    const { id } = focused.closest("[id]");
    const rank = [...document.getElementById(id).querySelectorAll(FOCUSABLE)].indexOf(focused);
    return () => {
      const part = document.getElementById(id);
      const successor = rank < 0 ? part : part?.querySelectorAll(FOCUSABLE)[rank];
      (successor ?? this.node.querySelector("h1")).focus({ preventScroll: true });
    };
  }
}
