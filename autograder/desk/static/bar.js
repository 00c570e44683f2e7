// The bar at the top: the class, the stage, and a tab for each screen.

import { go, link, place } from "./address.js";
import { createClass } from "./classes.js";
import { button, fill, h, select, spacer } from "./elements.js";
import { setup } from "./setup.js";
import { classLabel, say } from "./words.js";

const TABS = {
  term: say("desk.tab.term"),
  link: say("desk.tab.link"),
  board: say("desk.tab.board"),
  subjects: say("desk.tab.subjects"),
  stage: say("desk.tab.stage"),
  question: say("desk.tab.question"),
  looks: say("desk.tab.looks"),
  downloads: say("desk.tab.downloads"),
  history: say("desk.tab.history"),
};
// The screens that have no tab of their own.
const TAB_OF_SCREEN = { copy: "looks", compose: "subjects" };

/** A list that sets one field of the address, and then shows `view`. */
function addressList(field, label, options, view) {
  const onchange = (event) => go(view, { [field]: event.target.value });
  return select(options, place()[field], { id: field, "aria-label": label, onchange });
}

export function drawBar({ classes, stages }) {
  const tab = TAB_OF_SCREEN[place().view] ?? place().view;
  const isAboutStage = !["term", "history"].includes(tab);
  // The address may name a class that is gone. Left out of the list, it would pass for the first one.
  const classNames = new Set([...classes, "", place().class]);
  const classOptions = [...classNames].map((name) => [name, classLabel(name)]);
  const stageOptions = stages.map(({ id, title, error }) => [id, error ? `⚠ ${title}` : title]);
  const tabs = Object.entries(TABS).map(([view, label]) =>
    link(label, view, {}, { "aria-current": view === tab && "page" }),
  );
  fill(
    document.querySelector("header"),
    addressList("class", say("desk.class"), classOptions, tab),
    button("+", createClass, { title: say("desk.class.new"), "aria-label": say("desk.class.new") }),
    addressList("stage", say("desk.stage"), stageOptions, isAboutStage ? tab : "stage"),
    h("nav", {}, tabs),
    spacer(),
    h("a", { href: `${setup.base}lab`, target: "_blank" }, "JupyterLab"),
  );
}
