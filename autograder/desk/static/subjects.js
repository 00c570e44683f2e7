// The screen from which an assignment is handed out: a notebook for each student, or pages to print.

import { link, place } from "./address.js";
import { fill, h, help, row, select, spacer } from "./elements.js";
import { download, fileButton } from "./files.js";
import { fileAddress, get, post } from "./server.js";
import { say } from "./words.js";

const LARGE_KEY = "desk-large-print";

/** The box that chooses the large layout, and a function that makes the button of a page to print. */
export function paperControls() {
  const box = h("input", {
    type: "checkbox",
    id: "large",
    checked: sessionStorage.getItem(LARGE_KEY) === "true",
    onchange: () => sessionStorage.setItem(LARGE_KEY, box.checked),
  });
  const paperButton = (label, kind, prepare, afterwards) =>
    fileButton(
      label,
      async () => {
        const address = fileAddress("paper", kind, box.checked ? "large" : "normal");
        await prepare?.();
        await download(address);
        afterwards?.();
      },
      { id: `paper-${kind}` },
    );
  return [h("label", { class: "row" }, box, say("desk.paper.large")), paperButton];
}

function givenTable(students) {
  if (!students.some(({ first }) => first)) return null;
  const headings = [say("desk.subjects.student"), say("desk.subjects.first"), say("desk.subjects.make-up")];
  const line = (tag, texts) =>
    h(
      "tr",
      {},
      texts.map((text) => h(tag, {}, text || "–")),
    );
  const lines = students.map(({ name, first, make_up, sat }) => line("td", [name, sat ? say("desk.subjects.sat", { first, sat }) : first, make_up]));
  return h(
    "section",
    {},
    h("h2", {}, say("desk.subjects.who")),
    help(say("desk.subjects.who.help")),
    h("table", { class: "given" }, h("thead", {}, line("th", headings)), h("tbody", {}, lines)),
  );
}

export async function subjectsScreen() {
  const { students, variants, shows, lessons, is_editable } = await get("subjects");
  const given = h("div", { id: "given" }, givenTable(students));
  const levels = [
    ["all", say("desk.subjects.shows.all")],
    ["examples", say("desk.subjects.shows.examples")],
    ["nothing", say("desk.subjects.shows.nothing")],
  ];
  const level = select(levels, shows, { id: "shows", onchange: () => handOut(false, level.value) });

  async function handOut(isMakeUp, chosenLevel) {
    const stage = { class: place().class, stage: place().stage };
    await post("hand_out", { is_make_up: isMakeUp, shows: chosenLevel });
    fill(given, givenTable((await get("subjects", stage)).students));
  }
  const notebooksButton = (label, kind, properties) =>
    fileButton(
      label,
      async () => {
        const address = fileAddress("notebooks", kind);
        await handOut(kind === "make-up", level.value);
        await download(address);
      },
      { id: `notebooks-${kind}`, ...properties },
    );
  const [largeBox, paperButton] = paperControls();
  const hasStudents = students.length > 0;
  const noStudent = h("p", { class: "note" }, say("desk.subjects.no-student"), " ", link(say("desk.tab.term"), "term"));
  return [
    h(
      "section",
      {},
      row(
        h("h2", {}, say("desk.compose.title")),
        spacer(),
        is_editable && link(say("desk.compose.edit"), "compose", { edited: place().stage }, { class: "button" }),
        link(say("desk.compose.new"), "compose", {}, { class: "button", id: "new-assignment" }),
      ),
      help(say("desk.compose.help")),
    ),
    h(
      "section",
      {},
      h("h2", {}, say("desk.subjects.notebooks")),
      help(variants ? say("desk.subjects.variants", { count: variants }) : say("desk.subjects.same")),
      hasStudents
        ? [
            h("p", {}, h("label", { class: "row" }, say("desk.subjects.shows"), level)),
            row(
              notebooksButton(say("desk.subjects.download", { count: students.length }), "subjects", { class: "main" }),
              variants > 0 && notebooksButton(say("desk.subjects.download-make-up"), "make-up"),
            ),
          ]
        : noStudent,
    ),
    h(
      "section",
      {},
      h("h2", {}, say("desk.paper.title")),
      help(say("desk.paper.help")),
      h("p", {}, largeBox),
      h(
        "div",
        { class: "row wrapping" },
        lessons.map((name) => paperButton(say("desk.paper.lesson", { name }), `lesson-${name}`)),
        paperButton(say(variants ? "desk.paper.variants" : "desk.paper.subject"), "subject"),
        paperButton(say("desk.paper.answers"), "answers"),
        hasStudents && paperButton(say("desk.paper.class"), "subjects", () => handOut(false)),
        hasStudents && variants > 0 && paperButton(say("desk.paper.make-up"), "make-up", () => handOut(true)),
      ),
    ),
    given,
  ];
}
