// The files to take away, and what to know before using each.

import { fileAddress, get, h, link, noCopies, number, post, say, workLeft } from "./common.js";

const STEPS = [0.01, 0.1, 0.25, 0.5, 1];

// The click on a file may be what ends the typing of a new maximum, which must be saved first.
let scaled = null;

function file(name, label, kind = "button main") {
  const href = fileAddress(name);
  const onclick = async (event) => {
    event.preventDefault();
    await scaled;
    h("a", { href, download: true }).click();
  };
  return h("a", { href, onclick, class: kind }, label);
}

const help = (sentence) => h("p", { class: "soft" }, sentence);

function scalingFields({ scaling, maximum }) {
  const onchange = () => {
    scaled = post("scaling", {
      out_of: outOf.value.trim(),
      step: step.value,
      rounds_up: direction.value === "up",
    });
  };
  const outOf = h("input", {
    id: "out-of",
    class: "short",
    value: scaling.out_of ? number(scaling.out_of) : "",
    placeholder: number(maximum),
    onchange,
  });
  const step = h(
    "select",
    { id: "step", onchange },
    STEPS.map((value) => h("option", { value, selected: value === scaling.step }, number(value))),
  );
  const direction = h(
    "select",
    { id: "direction", "aria-label": say("desk.files.direction"), onchange },
    h("option", { value: "nearest" }, say("desk.files.nearest")),
    h("option", { value: "up", selected: scaling.rounds_up }, say("desk.files.up")),
  );
  return h(
    "p",
    { class: "row" },
    h("label", { class: "row" }, say("desk.files.out-of"), outOf),
    h("label", { class: "row" }, say("desk.files.step"), step),
    direction,
  );
}

function moodle({ worksheet, has_archive, teams }) {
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
      h("p", {}, file("feedback-moodle.zip", say("desk.files.archive"))),
      help(say("desk.files.archive.help")),
    ],
    teams && h("p", { class: "note" }, say("desk.files.teams-left-out", { names: teams })),
    has_archive && !worksheet && !teams && h("p", { class: "note" }, say("desk.files.teams")),
  );
}

export async function downloadsScreen() {
  const files = await get("downloads");
  if (!files.copies) return noCopies();
  scaled = null;
  return [
    files.waiting + files.looks > 0 &&
      h("p", { class: "note row" }, say("desk.files.unfinished"), workLeft(files)),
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
      h("p", {}, file("feedback-pages.zip", say("desk.files.pages"))),
      help(say("desk.files.pages.help")),
    ),
    (files.has_archive || files.worksheet || files.teams) && moodle(files),
  ];
}
