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

/** Two students' answers, side by side. Only the first pair starts unfolded. */
function alikePair({ names, cells }, index) {
  const sideBySide = ({ title, texts }) =>
    h(
      "div",
      { class: "pair" },
      names.map((name) => h("span", { class: "soft" }, `${name} · ${title}`)),
      texts.map((text) => h("pre", { class: "code" }, text)),
    );
  return h("details", { open: index === 0 }, h("summary", {}, names.join(" · ")), cells.map(sideBySide));
}

export async function looksScreen() {
  const { copies, pairs } = await get("looks");
  const table = h("table", {}, h("tbody", {}, copies.map(copyRow)));
  return [
    h(
      "section",
      { id: "looks" },
      h("h2", {}, say("desk.looks.title")),
      copies.length ? table : h("p", {}, say("desk.looks.none")),
    ),
    pairs.length > 0 &&
      h(
        "section",
        { id: "alike" },
        h("h2", {}, say("desk.alike.title")),
        help(say("desk.alike.help")),
        pairs.map(alikePair),
      ),
  ];
}
