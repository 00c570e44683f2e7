// The screen of the copies that the grader has a doubt about, and of those that are alike.

import { link } from "./address.js";
import { h, help } from "./elements.js";
import { get } from "./server.js";
import { number, say } from "./words.js";

function copyRow({ id, name, score, status, look }) {
  const mark = score === null ? h("span", { class: "tag failed" }, status) : number(score);
  const reasons = look.map((reason) => h("div", {}, reason));
  return h(
    "tr",
    {},
    h("th", {}, link(name, "copy", { student: id })),
    h("td", { class: "number" }, mark),
    h("td", {}, reasons),
  );
}

/** A group's answers, side by side, each text once. Only the first group starts unfolded. */
function alikeGroup({ names, notes, cells }, index) {
  const version = (title, { names: authors, text }) =>
    h(
      "div",
      {},
      h("span", { class: "soft" }, `${authors.join(", ")} · ${title}`),
      h("pre", { class: "code" }, text),
    );
  const sideBySide = ({ title, versions }) =>
    h(
      "div",
      { class: "pair" },
      versions.map((each) => version(title, each)),
    );
  const tags = notes.map((note) => h("span", { class: "tag" }, note));
  const summary = h("summary", {}, `${names.join(" · ")} `, tags);
  return h("details", { open: index === 0 }, summary, cells.map(sideBySide));
}

export async function looksScreen() {
  const { copies, groups } = await get("looks");
  const table = h("table", {}, h("tbody", {}, copies.map(copyRow)));
  return [
    h(
      "section",
      { id: "looks" },
      h("h2", {}, say("desk.looks.title")),
      copies.length ? table : h("p", { class: "empty" }, say("desk.looks.none")),
    ),
    h(
      "section",
      { id: "alike" },
      h("h2", {}, say("desk.alike.title")),
      groups.length ? help(say("desk.alike.help")) : h("p", { class: "empty" }, say("desk.alike.none")),
      h("p", { class: "soft" }, say("desk.alike.recall")),
      groups.map(alikeGroup),
    ),
  ];
}
