// The bar at the top: the class, the stage, and a tab for each screen.

import { go, link, place } from "./address.js";
import { createClass } from "./classes.js";
import { button, fill, h, select } from "./elements.js";
import { setup } from "./setup.js";
import { classLabel, say } from "./words.js";

// In the order of a teacher's work: prepare, teach, mark, give back.
const TAB_GROUPS = [
  { home: say("desk.tab.home") },
  { term: say("desk.tab.term"), subjects: say("desk.tab.subjects") },
  { link: say("desk.tab.link"), board: say("desk.tab.board") },
  { stage: say("desk.tab.stage"), question: say("desk.tab.question"), looks: say("desk.tab.looks") },
  { downloads: say("desk.tab.downloads"), history: say("desk.tab.history") },
];
// The screens that have no tab of their own.
const TAB_OF_SCREEN = { copy: "looks", compose: "subjects" };
// The screens that are about a whole class, whichever stage is chosen.
export const CLASS_SCREENS = ["home", "term", "link", "history"];
// No class can have this name.
const NO_CLASS = "-";

/** A list that sets one field of the address, and then shows `view`. */
function addressList(field, label, options, view, chosen = place()[field]) {
  const onchange = (event) => go(view, { [field]: event.target.value });
  return h("label", { class: "row" }, h("span", {}, label), select(options, chosen, { id: field, "aria-label": label, onchange }));
}

function classList({ classes, uses_unnamed_class }, tab) {
  // The address may name a class that is gone. Left out of the list, it would pass for the first one.
  const options = [...new Set([...classes, "", place().class])].map((name) => [name, classLabel(name)]);
  // A new teacher is led to create a class. The one with no name is theirs only if they choose it.
  const hasNoClass = tab === "home" && !classes.length && !place().class && !uses_unnamed_class;
  if (!hasNoClass) return addressList("class", say("desk.class"), options, tab);
  return addressList("class", say("desk.class"), [[NO_CLASS, say("desk.class.none")], ...options], "term", NO_CLASS);
}

export function drawBar(course) {
  const tab = TAB_OF_SCREEN[place().view] ?? place().view;
  const stageOptions = course.stages.map(({ id, title, error }) => [id, error ? `⚠ ${title}` : title]);
  const tabLink = ([view, label]) => link(label, view, {}, { "aria-current": view === tab && "page" });
  const groups = TAB_GROUPS.map((tabs) => h("span", {}, Object.entries(tabs).map(tabLink)));
  const choices = h(
    "div",
    { class: "row choices" },
    h("b", { class: "brand" }, say("desk.title")),
    classList(course, tab),
    button("+", () => createClass("term"), { title: say("desk.class.new"), "aria-label": say("desk.class.new") }),
    addressList("stage", say("desk.stage"), stageOptions, CLASS_SCREENS.includes(tab) ? "stage" : tab),
    h("a", { href: `${setup.base}lab`, target: "_blank" }, "JupyterLab"),
  );
  fill(document.querySelector("header"), choices, h("nav", {}, groups));
}
