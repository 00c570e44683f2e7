// The screen of the files to take away, with what to know before using each.

import { link } from "./address.js";
import { h, help, select } from "./elements.js";
import { downloadLink } from "./files.js";
import { feedbackNoter } from "./returned.js";
import { get, post } from "./server.js";
import { paperControls } from "./subjects.js";
import { number, say } from "./words.js";
import { noCopies, workLeft } from "./work.js";

const ROUNDING_STEPS = [0.01, 0.1, 0.25, 0.5, 1];

// The request that saves the scaling. A click on a file may be what ends the typing of a new maximum.
let scalingSaved = null;

const file = (name, label, look = "button main") =>
  downloadLink(label, [name], { class: look, prepare: () => scalingSaved });

/** A file that holds the students' feedback. Once it is taken, the first screen counts that feedback as given back. */
const feedbackFile = (name, label) =>
  downloadLink(label, [name], { class: "button main", prepare: () => scalingSaved, afterwards: feedbackNoter() });

function scalingFields({ scaling, maximum }) {
  function onchange() {
    const chosen = { out_of: outOf.value.trim(), step: step.value, rounds_up: direction.value === "up" };
    // Two quick changes must reach the server in their order.
    scalingSaved = Promise.allSettled([scalingSaved]).then(() => post("scaling", chosen));
  }
  const outOf = h("input", {
    id: "out-of",
    class: "short",
    value: scaling.out_of ? number(scaling.out_of) : "",
    placeholder: number(maximum),
    onchange,
  });
  const steps = ROUNDING_STEPS.map((value) => [value, number(value)]);
  const step = select(steps, scaling.step, { id: "step", onchange });
  const directions = [
    ["nearest", say("desk.files.nearest")],
    ["up", say("desk.files.up")],
  ];
  const direction = select(directions, scaling.rounds_up ? "up" : "nearest", {
    id: "direction",
    "aria-label": say("desk.files.direction"),
    onchange,
  });
  return h(
    "p",
    { class: "row" },
    h("label", { class: "row" }, say("desk.files.out-of"), outOf),
    h("label", { class: "row" }, say("desk.files.step"), step),
    direction,
  );
}

function moodleSection({ worksheet, has_archive, teams }) {
  return h(
    "section",
    { id: "moodle" },
    h("h2", {}, "Moodle"),
    worksheet
      ? [
          h("p", {}, file("worksheet.csv", say("desk.files.worksheet"))),
          worksheet.map((line) => h("div", {}, line)),
          help(say("desk.files.worksheet.help")),
        ]
      : h("p", {}, say("desk.files.no-worksheet"), " ", link(say("desk.files.drop-worksheet"), "stage")),
    has_archive && [
      h("p", {}, feedbackFile("feedback-moodle.zip", say("desk.files.archive"))),
      help(say("desk.files.archive.help")),
    ],
    teams && h("p", { class: "note" }, say("desk.files.teams-left-out", { names: teams })),
    has_archive && !worksheet && !teams && h("p", { class: "note" }, say("desk.files.teams")),
  );
}

export async function downloadsScreen() {
  const files = await get("downloads");
  if (!files.copies) return noCopies();
  scalingSaved = null;
  const [largeBox, paperButton] = paperControls();
  return [
    files.waiting + files.looks > 0 &&
      h("p", { class: "note row" }, say("desk.files.unfinished"), workLeft(files)),
    files.notes.map((note) => h("p", { class: "note" }, note)),
    h(
      "section",
      {},
      h("h2", {}, say("desk.files.marks")),
      scalingFields(files),
      h(
        "p",
        { class: "row" },
        file("marks.xlsx", say("desk.files.spreadsheet")),
        file("grades.csv", say("desk.files.csv"), ""),
      ),
      help(say("desk.files.spreadsheet.help")),
    ),
    h(
      "section",
      {},
      h("h2", {}, say("desk.files.feedback")),
      h("p", {}, feedbackFile("feedback-pages.zip", say("desk.files.pages"))),
      help(say("desk.files.pages.help")),
      h(
        "div",
        { class: "row" },
        paperButton(say("desk.paper.feedback"), "feedback", () => scalingSaved, feedbackNoter()),
        largeBox,
      ),
    ),
    (files.has_archive || files.worksheet || files.teams) && moodleSection(files),
  ];
}
