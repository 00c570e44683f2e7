// Draws the home page: the next thing to do, the stages with the student's progress, and the other pages.
import { element } from "./elements.js";
import { ERASE_COMMAND } from "./erase.js";

const KINDS = { lesson: "site.lesson", assignment: "site.assignment", test: "site.test", copy: "site.your-copy" };
const ACTIONS = { start: "site.start", continue: "site.continue", "hand-in": "site.open-to-hand-in" };
const STATES = { closed: "site.stage-closed", unpublished: "site.stage-unpublished" };

/** The whole page. `view` is what `Home.refresh` has gathered. */
export function drawHome(site, { outline, stages, next, greeting, own }) {
  const { say } = site;
  const pages = [outline.guide, ...outline.pages].filter(Boolean);
  // An open test is appended to the outline, and is what the student came for.
  const isUrgent = ({ stage }) => stage.is_test && stage.state === "open";
  const cards = [...stages.filter(isUrgent), ...stages.filter((each) => !isUrgent(each))].map((each) => stageCard(site, each));
  return element(
    "div",
    { className: "site-page" },
    element("h1", { id: "site-title", tabIndex: -1 }, outline.title),
    greeting,
    outline.introduction ? element("p", { className: "site-introduction" }, outline.introduction) : null,
    nextCard(site, next, stages.some(({ stage }) => stage.state === "open")),
    pages.length > 0 && element("nav", { id: "site-pages", "aria-label": say("site.other-pages") }, linkList(site, pages)),
    section("site-stages", say("site.stages"), element("ol", { className: "site-cards" }, ...cards)),
    filesSection(site, own),
  );
}

function section(id, heading, ...content) {
  return element("section", { id, "aria-labelledby": `${id}-heading` }, element("h2", { id: `${id}-heading` }, heading), ...content);
}

/** A link that opens a file in this page. With Ctrl or Shift, the browser opens it in a new tab, as for any link. */
function link({ saving, folder, editions }, path, properties, ...content) {
  const onclick = async (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    // A file of the course's that the student has deleted comes back.
    if (!folder.known.has(path)) await editions.lay();
    saving.open(path);
  };
  return element("a", { href: `?${new URLSearchParams({ path })}`, onclick, ...properties }, ...content);
}

function linkList(site, pages) {
  return element("ul", { className: "site-links" }, ...pages.map(({ path, title }) => element("li", {}, link(site, path, {}, title))));
}

function nextCard(site, next, isAnyOpen) {
  const { say } = site;
  if (!next) return section("site-next", say("site.next"), element("p", {}, say(isAnyOpen ? "site.all-done" : "site.nothing-open")));
  const { step, action } = next;
  const detail = action === "hand-in" ? say("site.ready-to-hand-in") : step.isBegun ? facts(site, step).join(" · ") : "";
  const words = element(
    "div",
    {},
    element("p", { id: "site-next-title" }, fullName(site, step)),
    element("p", { className: "site-facts" }, detail),
  );
  const go = link(site, step.path, { id: "site-go", "aria-describedby": "site-next-title" }, say(ACTIONS[action]));
  return section("site-next", say("site.next"), element("div", { className: "site-next-row" }, words, go));
}

function stageCard(site, { stage, steps, note }) {
  const state = STATES[stage.state] && element("span", { className: "site-state" }, site.say(STATES[stage.state]));
  return element(
    "li",
    { id: `site-stage-${stage.id}`, className: `site-card site-${stage.state}` },
    element("div", { className: "site-card-top" }, element("h3", {}, stage.title), state),
    steps.length > 0 && element("ul", {}, ...steps.map((step) => stepRow(site, step))),
    note,
  );
}

/** A step's title, after its kind unless it starts with that already. */
function fullName({ say }, { kind, title }) {
  return title.startsWith(say(KINDS[kind])) ? title : say("site.step-name", { kind: say(KINDS[kind]), title });
}

function stepRow(site, step) {
  const { kind, path, title, stage, progress, isBegun } = step;
  // The card's heading already gives the stage's title. Only a second lesson needs its own.
  const text = kind === "lesson" && title !== stage.title && stage.lessons.length > 1 ? title : site.say(KINDS[kind]);
  const isMeasured = isBegun && !stage.is_test;
  const sign = isMeasured && progress.isDone ? "✓" : "";
  const filled = element("span", { style: `width: ${isMeasured ? Math.round(100 * progress.share) : 0}%` });
  return element(
    "li",
    { className: "site-step" },
    link(site, path, { "aria-label": fullName(site, step) }, text),
    element("span", { className: "site-gauge", "aria-hidden": "true" }, filled),
    element("span", { className: "site-facts" }, element("b", { "aria-hidden": "true" }, sign), facts(site, step).join(" · ")),
  );
}

/** Short sentences on where the student stands in a step. */
function facts({ say, course }, { stage, progress, isBegun }) {
  if (!isBegun) return [say("site.not-begun")];
  // A test's reports may be set to hide their points.
  if (stage.is_test) return [say("site.begun")];
  const found = [];
  if (progress.cells > 0) found.push(say("site.cells-run", progress));
  if (progress.coded > 0) {
    const [points, maximum] = [progress.points, progress.maximum].map((number) => number.toLocaleString(course.language));
    found.push(say("site.questions-right", { ...progress, points, maximum }));
  }
  if (progress.toWrite > 0) found.push(say("site.answers-written", progress));
  if (progress.changed > 0) found.push(say("site.to-test-again", progress));
  if (progress.pending > 0) found.push(say("site.points-pending", progress));
  return found.length > 0 ? found : [say("site.begun")];
}

function filesSection(site, own) {
  const { app, bar, say } = site;
  const add = bar.button({ id: "site-add-file", label: say("site.add-file"), act: () => bar.chooseFiles() });
  const erase = !site.link && bar.button({ id: "site-erase", label: `${say("site.erase")}…`, act: () => app.commands.execute(ERASE_COMMAND) });
  const list = own.length > 0 ? linkList(site, own) : element("p", { className: "site-facts" }, say("site.no-own-files"));
  return section("site-own", say("site.own-files"), list, element("p", { className: "site-buttons" }, add, erase));
}
