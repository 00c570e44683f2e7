// The bar at the top, and the screen that the address asks for.

import { ask, button, fill, get, go, h, link, place, post, say, setup, warn } from "./common.js";
import { copyScreen, looksScreen } from "./copies.js";
import { downloadsScreen } from "./downloads.js";
import { questionScreen } from "./questions.js";
import { allSaved, savingState } from "./saving.js";
import { stageScreen } from "./stage.js";
import { termScreen } from "./term.js";

const TABS = {
  term: say("desk.tab.term"),
  stage: say("desk.tab.stage"),
  question: say("desk.tab.question"),
  looks: say("desk.tab.looks"),
  downloads: say("desk.tab.downloads"),
};
const SCREENS = {
  term: termScreen,
  stage: stageScreen,
  question: questionScreen,
  looks: looksScreen,
  copy: copyScreen,
  downloads: downloadsScreen,
};
const main = document.querySelector("main");
let leaving = new AbortController();

function newClass() {
  const name = h("input", { required: true, maxlength: 60 });
  ask(
    say("desk.class.new"),
    h("label", {}, say("desk.class.name"), name),
    say("desk.class.create"),
    async () => {
      go("stage", { class: (await post("new_class", { name: name.value })).name });
    },
  );
}

function drawBar({ classes, stages }) {
  const here = place();
  const tab = here.view === "copy" ? "looks" : here.view;
  const choice = (key, label, options, view) =>
    h(
      "select",
      { id: key, "aria-label": label, onchange: (event) => go(view, { [key]: event.target.value }) },
      options.map(([value, text]) => h("option", { value, selected: value === here[key] }, text)),
    );
  const names = [...classes.map((name) => [name, name]), ["", say("desk.class.unnamed")]];
  const titles = stages.map(({ id, title }) => [id, title]);
  fill(
    document.querySelector("header"),
    choice("class", say("desk.class"), names, tab),
    button("+", newClass, { title: say("desk.class.new"), "aria-label": say("desk.class.new") }),
    choice("stage", say("desk.stage"), titles, tab === "term" ? "stage" : tab),
    h(
      "nav",
      {},
      Object.entries(TABS).map(([view, label]) =>
        link(label, view, {}, { "aria-current": view === tab && "page" }),
      ),
    ),
    savingState,
    h("a", { href: `${setup.base}lab`, target: "_blank" }, "JupyterLab"),
  );
}

/** What the address leaves out comes from the last visit. */
function completeAddress({ classes, stages }) {
  const last = JSON.parse(localStorage.getItem("desk") ?? "{}");
  const here = place();
  here.class ??= [...classes, ""].includes(last.class) ? last.class : (classes[0] ?? "");
  here.stage ??= (stages.find(({ id }) => id === last.stage) ?? stages[0]).id;
  if (!(here.view in SCREENS)) here.view = "term";
  history.replaceState(null, "", `#${new URLSearchParams(here)}`);
  localStorage.setItem("desk", JSON.stringify(here));
}

async function draw() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  // No click may reach the old screen, which would act on the new address's class.
  main.inert = true;
  try {
    await allSaved();
    const course = await get("start");
    if (signal.aborted) return;
    completeAddress(course);
    drawBar(course);
    const screen = await SCREENS[place().view](signal, course);
    if (signal.aborted) return;
    main.className = place().view;
    fill(main, screen);
  } catch (error) {
    if (signal.aborted) return;
    main.className = "";
    fill(main, h("section", {}, h("p", { class: "error" }, error.message), button(say("desk.retry"), draw)));
  }
  main.inert = false;
}

addEventListener("hashchange", draw);
// A file dropped beside the target would take the page's place.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  warn(event.reason.message);
});
// The token stays out of the address bar and of bookmarks.
history.replaceState(null, "", location.pathname + location.hash);
draw();
