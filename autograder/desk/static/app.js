// Starts the desk, and draws the screen that the address asks for.

import "./clicks.js";
import "./stray.js";

import { place } from "./address.js";
import { CLASS_SCREENS, drawBar } from "./bar.js";
import { boardScreen } from "./board.js";
import { composeScreen } from "./compose.js";
import { copyScreen } from "./copy.js";
import { downloadsScreen } from "./downloads.js";
import { button, fill, h } from "./elements.js";
import { historyScreen } from "./history.js";
import { homeScreen } from "./home.js";
import { linkScreen } from "./link.js";
import { backlogNotice, SCREENS_OF_COPIES } from "./link_backlog.js";
import { looksScreen } from "./looks.js";
import { questionScreen } from "./questions.js";
import { allSent, savingState } from "./saving.js";
import { afterEachChange, get } from "./server.js";
import { stageScreen } from "./stage.js";
import { subjectsScreen } from "./subjects.js";
import { termScreen } from "./term.js";
import { drawLastAction, lastActionLine } from "./undo.js";
import { clearWarning, warn } from "./warnings.js";
import { say } from "./words.js";

// A screen takes a signal, which is aborted if the teacher has moved on, and the course. It returns elements.
const SCREENS = {
  home: homeScreen,
  term: termScreen,
  link: linkScreen,
  board: boardScreen,
  subjects: subjectsScreen,
  compose: composeScreen,
  stage: stageScreen,
  question: questionScreen,
  looks: looksScreen,
  copy: copyScreen,
  downloads: downloadsScreen,
  history: historyScreen,
};
const LAST_PLACE_KEY = "desk";
const main = document.querySelector("main");
let drawing = new AbortController();

/** Fill in what the address leaves out, from the last visit or else with the first class and stage. */
function completeAddress({ classes, stages, uses_unnamed_class }) {
  const last = JSON.parse(localStorage.getItem(LAST_PLACE_KEY) ?? "{}");
  const here = place();
  const classesInUse = uses_unnamed_class ? ["", ...classes] : classes;
  here.class ??= classesInUse.includes(last.class) ? last.class : (classesInUse[0] ?? "");
  here.stage ??= (stages.find(({ id }) => id === last.stage) ?? stages[0]).id;
  if (!(here.view in SCREENS)) here.view = "home";
  history.replaceState(null, "", `#${new URLSearchParams(here)}`);
  localStorage.setItem(LAST_PLACE_KEY, JSON.stringify(here));
}

/** Throw the reason why the master cannot be read, if the screen is about that stage. */
function requireMaster({ stages }) {
  const { view, stage } = place();
  const error = stages.find(({ id }) => id === stage)?.error;
  if (error && ![...CLASS_SCREENS, "compose"].includes(view)) throw new Error(error);
}

async function draw() {
  drawing.abort();
  drawing = new AbortController();
  const { signal } = drawing;
  // No click may reach the old screen, which would act on the new address's class.
  main.inert = true;
  clearWarning("action");
  try {
    await allSent();
    const course = await get("start");
    if (signal.aborted) return;
    completeAddress(course);
    drawBar(course);
    drawLastAction();
    requireMaster(course);
    const backlog = SCREENS_OF_COPIES.includes(place().view) && (await backlogNotice(signal));
    const screen = await SCREENS[place().view](signal, course);
    if (signal.aborted) return;
    main.className = place().view;
    fill(main, backlog, screen);
  } catch (error) {
    if (signal.aborted) return;
    main.className = "";
    fill(main, h("section", { class: "empty" }, h("p", { class: "error" }, error.message), button(say("desk.retry"), draw)));
  }
  main.inert = false;
}

addEventListener("hashchange", draw);
// A file dropped beside the target would take the page's place.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
// An action that fails says why in the red band, until another succeeds or the screen changes.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  warn("action", event.reason.message);
});
afterEachChange(() => clearWarning("action"));

fill(document.querySelector("footer"), lastActionLine, savingState);
// The token stays out of the address bar and of bookmarks.
history.replaceState(null, "", location.pathname + location.hash);
draw();
