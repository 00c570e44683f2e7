// The class over the term: students by stages, what still waits, and the mistakes that persist.

import {
  ask,
  button,
  fileAddress,
  h,
  link,
  number,
  place,
  post,
  get,
  redraw,
  say,
  workLeft,
} from "./common.js";

async function change(action, details) {
  await post("student", { action, ...details });
  redraw();
}

function rename({ id, name }) {
  const field = h("input", { value: name, required: true });
  ask(
    say("desk.student.rename.title", { name }),
    h("label", {}, say("desk.student.name"), field),
    say("desk.student.rename"),
    () => change("rename", { student: id, name: field.value }),
  );
}

function merge({ id, name }, students) {
  const options = students
    .filter((other) => other.id !== id)
    .map((other) =>
      h("option", { value: other.id }, `${other.name} · ${Object.keys(other.stages).join(", ")}`),
    );
  const field = h("select", { required: true }, h("option", { value: "" }), options);
  const fields = [
    h("label", {}, say("desk.student.merge.with"), field),
    h("p", { class: "soft" }, say("desk.student.merge.help")),
  ];
  ask(say("desk.student.merge.title", { name }), fields, say("desk.student.merge"), () =>
    change("merge", { student: id, into: field.value }),
  );
}

async function mergeAll(groups) {
  try {
    for (const [into, ...others] of groups) {
      for (const student of others) await post("student", { action: "merge", student, into });
    }
  } finally {
    redraw();
  }
}

function cell(student, stage) {
  const found = student.stages[stage.id];
  const where = { stage: stage.id, student: student.id };
  if (!found) return link("—", "copy", where, { class: "soft", title: say("desk.term.no-copy") });
  if (found.score === null)
    return link(found.status, "copy", where, { class: found.needs_a_look ? "tag failed" : "tag" });
  const text = number(found.score) + (found.waiting ? " *" : "") + (found.needs_a_look ? " !" : "");
  const state = found.needs_a_look ? "tag look" : found.waiting ? "tag waiting" : "mark";
  return link(text, "copy", where, { class: state, title: found.look.join(" ") });
}

function marksTable({ stages, students }, titles) {
  const heading = (stage) =>
    h(
      "th",
      { class: "stage" },
      link(stage.id, "stage", { stage: stage.id }, { title: titles[stage.id] }),
      h("div", { class: "soft" }, say("desk.term.out-of", { maximum: stage.maximum })),
    );
  const row = (student) =>
    h(
      "tr",
      {},
      h("th", {}, student.name),
      stages.map((stage) => h("td", { class: "stage" }, cell(student, stage))),
      h(
        "td",
        { class: "actions" },
        button(say("desk.student.rename"), () => rename(student), { class: "plain" }),
        button(say("desk.student.merge"), () => merge(student, students), { class: "plain" }),
        button(say("desk.student.remove"), () => change("remove", { student: student.id }), {
          class: "plain",
        }),
      ),
    );
  const head = h(
    "tr",
    {},
    h("th", {}, say("desk.term.student")),
    stages.map(heading),
    h("th", { class: "actions" }),
  );
  return h("table", { id: "marks" }, h("thead", {}, head), h("tbody", {}, students.map(row)));
}

function topicsTable({ stages, topics }, names) {
  const row = ({ title, stages: counts, again }) =>
    h(
      "tr",
      {},
      h("th", {}, title),
      stages.map(({ id }) => h("td", { class: "stage" }, counts[id] && String(counts[id]))),
      h("td", {}, again.map((id) => names[id]).join(", ")),
    );
  const head = [
    h("th", {}, say("desk.topics.topic")),
    stages.map(({ id }) => h("th", { class: "stage" }, id)),
    h("th", {}, say("desk.topics.again")),
  ];
  return h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, topics.map(row)));
}

export async function termScreen(_signal, course) {
  const term = await get("term");
  const titles = Object.fromEntries(course.stages.map(({ id, title }) => [id, title]));
  const names = Object.fromEntries(term.students.map(({ id, name }) => [id, name]));
  const undo =
    term.change &&
    h(
      "p",
      { class: "note done", id: "change" },
      term.change,
      " ",
      button(say("desk.undo"), () => change("undo", { changes: term.changes })),
    );
  if (!term.students.length && !term.removed.length) {
    return h(
      "section",
      {},
      h("h2", {}, say("desk.welcome")),
      h("p", {}, say("desk.welcome.help")),
      link(say("desk.go-deposit"), "stage"),
    );
  }
  const left = term.stages.filter(({ waiting, looks }) => waiting || looks);
  const double = (ids) =>
    h(
      "div",
      { class: "row" },
      names[ids[0]],
      button(say("desk.doubles.merge", { count: ids.length }), () => mergeAll([ids]), { class: "plain" }),
    );
  const removed = ({ id, name }) =>
    h(
      "div",
      { class: "row" },
      name,
      button(say("desk.student.restore"), () => change("restore", { student: id }), { class: "plain" }),
    );
  return [
    h(
      "section",
      { id: "left" },
      h("h2", {}, say("desk.left.title")),
      left.map((stage) => h("p", { class: "row" }, titles[stage.id], workLeft(stage, { stage: stage.id }))),
      !left.length && h("p", {}, say("desk.left.nothing")),
      term.doubles.length > 0 &&
        h(
          "details",
          {},
          h("summary", {}, say("desk.doubles", { count: term.doubles.length })),
          term.doubles.map(double),
          term.doubles.length > 1 && button(say("desk.doubles.merge-all"), () => mergeAll(term.doubles)),
        ),
    ),
    h(
      "section",
      {},
      h(
        "div",
        { class: "row" },
        h(
          "h2",
          {},
          say("desk.term.title", {
            name: place().class || say("desk.class.unnamed"),
            count: term.students.length,
          }),
        ),
        h("span", { class: "spacer" }),
        h(
          "a",
          { href: fileAddress("term.xlsx"), download: true, class: "actions" },
          say("desk.term.download"),
        ),
      ),
      undo,
      h("div", { class: "wide" }, marksTable(term, titles)),
      h("p", { class: "soft" }, say("desk.term.legend")),
      term.removed.length > 0 &&
        h(
          "details",
          { class: "actions" },
          h("summary", {}, say("desk.term.removed", { count: term.removed.length })),
          term.removed.map(removed),
        ),
    ),
    term.topics.length > 0 &&
      h(
        "section",
        { id: "topics" },
        h("h2", {}, say("desk.topics.title")),
        h("p", { class: "soft" }, say("desk.topics.help")),
        h("div", { class: "wide" }, topicsTable(term, names)),
      ),
  ];
}
