// The site as the class link serves it: work goes to the teacher's machine as it is typed, and is handed in there.
import { element, loadStyle, setText } from "./elements.js";
import { bytesOf } from "./files.js";
import { guardCommands } from "./link-guards.js";
import { eraseOthers, leave } from "./link-leaving.js";
import { closingText, LAST_MINUTES_MS, NEWS_SHOWN_MS, receiptText, releasedLinks, stageNote, timeLeft } from "./link-notes.js";
import { Server, Unreachable } from "./link-server.js";
import { Sync } from "./link-sync.js";
import { Refusal } from "./take-back.js";
import { nameOf } from "./titles.js";

const SEND_EVERY_MS = 1500;
// Each request for news also tells the board that the student is there.
const NEWS_EVERY_MS = 3000;
// A save may have to be merged with another computer's, and then sent again.
const MOST_ROUNDS = 3;

export class Link {
  constructor(site) {
    const { bar, say, course } = site;
    this.site = site;
    this.server = new Server(site, () => this.signOut());
    this.sync = new Sync(site, this.server);
    /** The server's last news: see `StateHandler`. */
    this.state = { stages: {}, files: {}, withheld: [], edition: null };
    this.newsAt = -Infinity;
    this.syncedAtNews = {};
    /** Why work cannot be sent just now, or "". */
    this.trouble = "";
    this.round = Promise.resolve();

    this.status = element("span", { id: "site-link-status" });
    // A screen reader must not read out each minute. The last ones get a notice.
    this.closing = element("b", { id: "site-link-closing", "aria-live": "off" });
    this.handInButton = bar.button({ id: "site-link-hand-in", label: say("site.link.hand-in"), act: () => this.handIn() });
    const leaveButton = bar.button({ id: "site-link-leave", label: say("site.link.leave"), act: () => leave(site) });
    const words = element("span", {}, element("b", { id: "site-link-name" }, course.link.name), this.status, this.closing);
    this.barPart = element("div", { id: "site-link" }, words, this.handInButton, leaveButton);
  }

  /** Fetch the work that was done elsewhere. It comes before the course's files are laid, which are blank. */
  async catchUp() {
    await loadStyle(new URL("./link.css", import.meta.url));
    eraseOthers(this.site);
    await this.exchange({ isThorough: true }).catch(console.warn);
  }

  start() {
    const { saving } = this.site;
    this.isStarted = true;
    this.repeat(() => this.exchange());
    // The course's files may be slow to come, and must not hold the student's saves up.
    this.repeat(() => this.followEdition());
    // A tab in the background may be frozen, or closed with no further event.
    document.addEventListener("visibilitychange", () => this.sendAll().catch(console.warn));
    addEventListener("beforeunload", (event) => {
      if (this.isStopped || this.sync.unsent(saving.currentFiles()).length === 0) return;
      event.preventDefault();
      this.sendAll().catch(console.warn);
    });
    guardCommands(this.site);
  }

  async repeat(step) {
    while (!this.isStopped) {
      await step().catch((error) => error instanceof Unreachable || console.warn(error));
      await new Promise((resolve) => setTimeout(resolve, SEND_EVERY_MS));
    }
  }

  stop() {
    this.isStopped = true;
  }

  /** Go back to the page that asks for a code. Work that is unsent stays in this browser, for its student's return. */
  async signOut() {
    if (this.isStopped) return;
    this.stop();
    await this.site.saving.saveAll();
    this.sync.noteUnsent();
    location.replace(new URL("?ended", this.site.root));
  }

  /** One exchange with the server, after any that is under way. One that `isThorough` leaves nothing for later. */
  exchange({ isThorough = false } = {}) {
    const exchange = this.round.then(async () => {
      if (this.isStopped) return;
      try {
        if (isThorough || this.trouble || performance.now() > this.newsAt + NEWS_EVERY_MS) await this.takeNews();
        await this.sync.run(this.state, isThorough);
        this.trouble = "";
      } catch (error) {
        this.trouble = error instanceof Refusal ? error.message : this.site.say("site.failed", { cause: error.message });
        throw error;
      } finally {
        if (!this.isStopped) this.sync.noteUnsent();
        if (this.isStarted && this.site.home.widget.isVisible) this.site.home.refresh();
      }
    });
    this.round = exchange.catch(() => {});
    return exchange;
  }

  async takeNews() {
    const before = this.state.stages;
    this.state = await this.server.state();
    const isNewlyReleased = ([id, { is_released }]) => is_released && before[id]?.is_released === false;
    if (Object.entries(this.state.stages).some(isNewlyReleased)) this.site.bar.tell(this.site.say("site.link.just-released"), NEWS_SHOWN_MS);
    this.newsAt = performance.now();
    this.syncedAtNews = this.sync.synced;
  }

  /** Lay the course again if the teacher has opened, closed or changed something. */
  async followEdition() {
    const { course, editions } = this.site;
    if (!this.state.edition || this.state.edition === course.link.edition) return;
    const manifest = await this.server.manifest();
    if (manifest.link.key !== course.link.key) return this.signOut();
    // The manifest may be ahead of the last news. Saved work must come before the blank file would.
    await this.exchange({ isThorough: true });
    // The edition changes last, so that all this is tried again if a file cannot be fetched.
    Object.assign(course, { ...manifest, link: course.link });
    await editions.lay();
    course.link = manifest.link;
    this.site.home.refresh();
  }

  /** Save and send all that has been typed. It throws if the server cannot be reached. */
  async sendAll() {
    const { saving } = this.site;
    for (let round = 0; round < MOST_ROUNDS; round++) {
      await saving.saveAll();
      await this.exchange({ isThorough: true });
      if (this.sync.unsent(saving.currentFiles()).length === 0) return;
    }
  }

  /** Hand in the assignment that is in front, as it stands on the screen. */
  async handIn() {
    const { bar, saving, say } = this.site;
    const path = bar.current();
    const stageId = this.stageAt(path);
    this.handInButton.disabled = true;
    try {
      await this.sendAll();
      const unsent = this.sync.unsent(saving.currentFiles());
      // The copy may need a program or data of the student's, so any file that is refused holds it back.
      const refusedPath = unsent.find((each) => this.sync.refused.has(each) && (each === path || !each.endsWith(".ipynb")));
      if (refusedPath) throw new Refusal(this.refusalText(refusedPath));
      if (unsent.includes(path)) throw new Refusal(say("site.link.still-changing"));
      const handedIn = await this.server.handIn(stageId);
      await this.exchange({ isThorough: true }).catch(console.warn);
      bar.tell(say("site.link.receipt", { file: nameOf(this.site, path), receipt: handedIn.receipt }), NEWS_SHOWN_MS);
    } catch (error) {
      if (error instanceof Unreachable) throw new Refusal(say("site.link.hand-in-later"));
      throw error instanceof Refusal ? new Refusal(say("site.link.not-handed-in", { cause: error.message })) : error;
    } finally {
      this.handInButton.disabled = false;
    }
  }

  /** The id of the stage whose assignment has this path, if it is on the link. */
  stageAt(path) {
    const stage = this.site.course.outline.stages.find(({ copy_path }) => copy_path === path);
    return stage && Object.hasOwn(this.state.stages, stage.id) ? stage.id : undefined;
  }

  /** Whether the student has typed in a stage's copy since they last handed it in. */
  isChanged(stageId) {
    const { course, saving } = this.site;
    const path = course.outline.stages.find(({ id }) => id === stageId)?.copy_path;
    // A save that came after the last news is not in them yet.
    const isAheadOfNews = this.sync.synced[path]?.print !== this.syncedAtNews[path]?.print;
    return !this.state.stages[stageId].hand_in?.is_current || isAheadOfNews || this.sync.unsent(saving.currentFiles()).includes(path);
  }

  isHandedIn(stageId) {
    return Boolean(this.state.stages[stageId]?.hand_in) && !this.isChanged(stageId);
  }

  // What the bar and the home page show

  refresh(path) {
    const { say } = this.site;
    const stageId = this.stageAt(path);
    const stage = this.state.stages[stageId];
    const isTroubled = Boolean(this.trouble) || this.refusedPaths().length > 0;
    const receipt = stage ? receiptText(this.site, stage, stage.hand_in && this.isChanged(stageId)) : "";
    let status = receipt || say("site.link.saving");
    if (isTroubled) status = this.trouble ? say("site.link.trouble", { cause: this.trouble }) : say("site.link.not-all-sent");
    setText(this.status, status);
    setText(this.closing, stage ? closingText(this.site, stage, { countsDown: true }) : "");
    this.barPart.parentNode?.classList.toggle("site-warning", isTroubled);
    this.handInButton.hidden = !stage?.is_open;
  }

  notices() {
    const found = this.refusedPaths().map((path) => ({ text: this.refusalText(path), isUrgent: true }));
    const stage = this.state.stages[this.stageAt(this.site.bar.current())];
    const left = stage?.is_open ? timeLeft(this.site, stage) : Infinity;
    if (left > 0 && left < LAST_MINUTES_MS) found.push({ text: this.site.say("site.link.last-minutes") });
    return [...found, ...this.strayCopyNotice()];
  }

  /** A student who has duplicated an assignment must not go on in a file that will never be collected. */
  strayCopyNotice() {
    const { bar, folder, say } = this.site;
    const path = bar.current();
    const model = folder.known.get(path);
    const original = model?.content?.metadata?.autograder?.name;
    if (!original || original === path || folder.keptAs(path) || !this.state.stages[this.stageAt(original)]?.is_open) return [];
    const act = async () => bar.takeBack([new File([bytesOf((await this.site.saving.latestFiles()).get(path))], original)]);
    return [{ text: say("site.link.stray-copy"), isUrgent: true, actions: [{ id: "site-link-adopt", label: say("site.link.adopt"), act }] }];
  }

  refusedPaths() {
    return [...this.sync.refused.keys()].filter((path) => this.sync.unsent(this.site.folder.known).includes(path));
  }

  refusalText(path) {
    return this.site.say("site.link.refused", { file: nameOf(this.site, path), cause: this.sync.refused.get(path).sentence });
  }

  /** The top of the home page: who is signed in, and the feedback that the teacher released last. */
  greeting() {
    const { course, say } = this.site;
    const released = course.outline.stages.filter(({ id }) => this.state.stages[id]?.is_released);
    const last = released.sort((one, other) => this.state.stages[one.id].rank - this.state.stages[other.id].rank).at(-1);
    return element(
      "div",
      { id: "site-link-greeting" },
      element("p", {}, say("site.link.greeting", { name: course.link.name })),
      last ? element("div", { className: "site-card" }, say("site.link.released", { title: last.title }), releasedLinks(this.site, last.id)) : null,
    );
  }

  stageNote(stageId) {
    const stage = this.state.stages[stageId];
    return stage ? stageNote(this.site, stageId, stage, stage.hand_in && this.isChanged(stageId)) : null;
  }
}
