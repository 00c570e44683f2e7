// What several screens say about the work that is left at a stage.

import { link } from "./address.js";
import { h, help, row } from "./elements.js";
import { say } from "./words.js";

/** Links to the answers that wait and to the copies that need a look, where there are any. */
export function workLeft({ waiting, looks }, fields = {}) {
  return [
    waiting > 0 &&
      link(say("desk.left.waiting", { count: waiting }), "question", fields, { class: "tag waiting" }),
    looks > 0 && link(say("desk.left.looks", { count: looks }), "looks", fields, { class: "tag look" }),
  ];
}

/** The screen of a stage at which the class has no copy yet. */
export const noCopies = () =>
  h(
    "section",
    { class: "empty" },
    h("h2", {}, say("desk.no-copies")),
    help(say("desk.home.work.help")),
    row(
      link(say("desk.home.work.open"), "link", {}, { class: "button" }),
      link(say("desk.go-deposit"), "stage", {}, { class: "button main" }),
    ),
  );
