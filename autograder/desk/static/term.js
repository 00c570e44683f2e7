// The screen of a class over the term: students by stages, and the mistakes that persist.

import { link, place } from "./address.js";
import { classListSection } from "./class_list.js";
import { deleteClass, renameClass, restoreClass } from "./classes.js";
import { button, h, help, plainButton, row, spacer } from "./elements.js";
import { downloadLink } from "./files.js";
import { get } from "./server.js";
import {
  addStudent,
  mergeGroups,
  mergeStudent,
  removeStudent,
  renameStudent,
  restoreStudent,
} from "./students.js";
import { classLabel, number, say } from "./words.js";

/** A student's mark at a stage, as a link to their copy. */
function markLink(student, stage) {
  const copy = student.stages[stage.id];
  const toCopy = (label, properties) =>
    link(label, "copy", { stage: stage.id, student: student.id }, properties);
  if (!copy) return toCopy("—", { class: "soft", title: say("desk.term.no-copy") });
  if (copy.score === null) return toCopy(copy.status, { class: copy.needs_a_look ? "tag failed" : "tag" });
  const label = number(copy.score) + (copy.waiting ? " *" : "") + (copy.needs_a_look ? " !" : "");
  let look = "mark";
  if (copy.needs_a_look) look = "tag look";
  else if (copy.waiting) look = "tag waiting";
  return toCopy(label, { class: look, title: copy.look.join(" ") });
}

/** The table of the marks of `students`, who are some or all of the term's. */
function marksTable(id, students, term, titles) {
  const stageHeading = (stage) =>
    h(
      "th",
      { class: "stage" },
      link(stage.id, "stage", { stage: stage.id }, { title: titles[stage.id] }),
      h("div", { class: "soft" }, say("desk.term.out-of", { maximum: stage.maximum })),
    );
  const studentRow = (student) =>
    h(
      "tr",
      {},
      // A stage with no file at all has no column, so the name opens the copy of the stage in the bar.
      h("th", {}, link(student.name, "copy", { student: student.id }, { class: "name" })),
      term.stages.map((stage) => h("td", { class: "stage" }, markLink(student, stage))),
      h(
        "td",
        { class: "actions" },
        plainButton(say("desk.student.rename"), () => renameStudent(student)),
        plainButton(say("desk.student.merge-with"), () => mergeStudent(student, term.students)),
        plainButton(say("desk.student.remove"), () => removeStudent(student)),
      ),
    );
  const head = h(
    "tr",
    {},
    h("th", {}, say("desk.term.student")),
    term.stages.map(stageHeading),
    h("th", { class: "actions" }),
  );
  const table = h(
    "table",
    { id, class: "students" },
    h("thead", {}, head),
    h("tbody", {}, students.map(studentRow)),
  );
  return h("div", { class: "wide" }, table);
}

function doublesSection(doubles, names) {
  const doubleRow = (ids) =>
    row(
      names[ids[0]],
      plainButton(say("desk.doubles.merge", { count: ids.length }), () => mergeGroups([ids])),
    );
  return h(
    "section",
    { id: "doubles" },
    h(
      "details",
      {},
      h("summary", {}, say("desk.doubles", { count: doubles.length })),
      doubles.map(doubleRow),
      doubles.length > 1 && button(say("desk.doubles.merge-all"), () => mergeGroups(doubles)),
    ),
  );
}

function unlistedSection(students, term, titles) {
  return h(
    "section",
    {},
    h("h2", {}, say("desk.unlisted.title", { count: students.length })),
    help(say("desk.unlisted.help")),
    marksTable("unlisted", students, term, titles),
  );
}

function topicsSection({ stages, topics }, names) {
  const topicRow = ({ title, stages: counts, again }) =>
    h(
      "tr",
      {},
      h("th", {}, title),
      stages.map(({ id }) => h("td", { class: "stage" }, counts[id] && String(counts[id]))),
      h("td", {}, again.map((id) => names[id]).join(", ")),
    );
  const head = h(
    "tr",
    {},
    h("th", {}, say("desk.topics.topic")),
    stages.map(({ id }) => h("th", { class: "stage" }, id)),
    h("th", {}, say("desk.topics.again")),
  );
  return h(
    "section",
    { id: "topics" },
    h("h2", {}, say("desk.topics.title")),
    help(say("desk.topics.help")),
    h("div", { class: "wide" }, h("table", {}, h("thead", {}, head), h("tbody", {}, topics.map(topicRow)))),
  );
}

/** A folded list of removed students or deleted classes, or nothing if there are no `rows`. */
const folded = (id, title, rows) =>
  rows.length > 0 && h("details", { id, class: "actions" }, h("summary", {}, title), rows);

function classSection(students, term, course, titles, listSection) {
  const className = place().class;
  function showListSection() {
    listSection.hidden = false;
    listSection.querySelector("textarea").focus();
  }
  const actions = h(
    "div",
    { class: "row actions class-actions" },
    button(say("desk.student.add"), addStudent),
    listSection.hidden && button(say(term.has_list ? "desk.list.change" : "desk.list.give"), showListSection),
    spacer(),
    className && plainButton(say("desk.class.rename"), renameClass),
    className && plainButton(say("desk.class.delete"), () => deleteClass(course)),
  );
  const removed = term.removed.map((student) =>
    row(
      student.name,
      plainButton(say("desk.student.restore"), () => restoreStudent(student)),
    ),
  );
  const deleted = course.deleted_classes.map((name) =>
    row(
      name,
      plainButton(say("desk.class.restore"), () => restoreClass(name)),
    ),
  );
  const hasMarks = term.stages.length > 0;
  return h(
    "section",
    {},
    row(
      h("h2", {}, say("desk.term.title", { name: classLabel(className), count: students.length })),
      spacer(),
      hasMarks && downloadLink(say("desk.term.download"), ["term.xlsx"], { class: "actions" }),
    ),
    actions,
    students.length > 0 && marksTable("marks", students, term, titles),
    hasMarks && help(say("desk.term.legend")),
    folded("removed", say("desk.term.removed", { count: removed.length }), removed),
    folded("deleted", say("desk.class.deleted-list", { count: deleted.length }), deleted),
  );
}

/** What a class that has students and no copy can do next. */
const nextStepNote = () =>
  h(
    "p",
    { class: "note row", id: "next-step" },
    h("span", { class: "spacer" }, say("desk.term.no-copies")),
    link(say("desk.home.work.open"), "link", {}, { class: "button main" }),
    link(say("desk.go-deposit"), "stage", {}, { class: "button" }),
  );

export async function termScreen(_signal, course) {
  const term = await get("term");
  const titles = Object.fromEntries(course.stages.map(({ id, title }) => [id, title]));
  const names = Object.fromEntries(term.students.map(({ id, name }) => [id, name]));
  const isUnlisted = (student) => term.has_list && !student.is_listed;
  const unlisted = term.students.filter(isUnlisted);
  const listed = term.students.filter((student) => !isUnlisted(student));
  // An empty class is offered its list first.
  const listSection = classListSection({ hidden: term.students.length > 0 });
  return [
    term.errors.map((error) => h("p", { class: "note error" }, error)),
    term.students.length > 0 && !term.stages.length && nextStepNote(),
    term.doubles.length > 0 && doublesSection(term.doubles, names),
    listSection,
    unlisted.length > 0 && unlistedSection(unlisted, term, titles),
    classSection(listed, term, course, titles, listSection),
    term.topics.length > 0 && topicsSection(term, names),
  ];
}
