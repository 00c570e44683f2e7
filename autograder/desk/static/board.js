// The board: students by questions as they work, and what to explain to everyone now.

import { link, place, redraw, remember } from "./address.js";
import { showAnswer } from "./board_answer.js";
import { judgeLateWork } from "./board_late.js";
import { button, h, help, plainButton, row, spacer } from "./elements.js";
import { openingControls, openingState } from "./link_openings.js";
import { following, moment } from "./link_polling.js";
import { faultNotes } from "./link_server.js";
import { say } from "./words.js";

const PROJECTED_KEY = "desk-board-projected";
// So that the states can be told apart without their colours.
const SIGNS = { blank: "○", green: "✔", answered: "✎", failing: "…", stuck: "✘" };
const STATES = {
  blank: say("desk.board.blank"),
  failing: say("desk.board.failing"),
  stuck: say("desk.board.stuck"),
  green: say("desk.board.green"),
  answered: say("desk.board.answered"),
};

const isProjected = () => sessionStorage.getItem(PROJECTED_KEY) === "true";

const cellOf = (student, question) => student.cells[question.id] ?? { state: "blank" };

/**
 * The board as the room may see it: no name, no hand-in, and no order or mistake by which to tell whose row is whose.
 * During a test, what is right or wrong is a hint, so it shows only what has been answered.
 */
function forTheRoom(board) {
  const greens = (cells) => cells.filter((state) => state === "green").length;
  const isTestUnderWay = board.is_test && (board.is_open_for_all || board.still_open_for.length > 0);
  const shown = ({ state }) => (isTestUnderWay && state !== "blank" ? "answered" : state);
  const states = board.students.filter(({ seen_at }) => seen_at).map((each) => board.questions.map((question) => shown(cellOf(each, question))));
  const rows = states.sort((one, other) => greens(other) - greens(one) || one.join().localeCompare(other.join()));
  return { rows, questions: board.questions, toExplain: isTestUnderWay ? [] : board.to_explain.map(({ names, ...rest }) => ({ ...rest, count: names.length })) };
}

function toExplain(mistakes) {
  const card = ({ question, topic, hint, count, names }) =>
    h(
      "li",
      {},
      h("b", { class: "count" }, say("desk.board.students", { count: count ?? names.length })),
      h("div", {}, h("b", {}, topic), h("span", { class: "soft" }, ` · ${question}`), h("p", {}, hint), names && help(names.join(", "))),
    );
  return [h("h2", {}, say("desk.board.explain")), mistakes.length > 0 ? h("ol", {}, mistakes.map(card)) : help(say("desk.board.explain.nothing"))];
}

function cell(student, question) {
  const { state, topic, minutes } = cellOf(student, question);
  const sign = h("span", { "aria-hidden": "true" }, SIGNS[state]);
  if (state === "blank") return h("td", { class: state }, sign, h("span", { class: "unseen" }, STATES.blank));
  const words = state === "stuck" ? [h("b", {}, say("desk.board.minutes", { minutes })), " ", topic] : topic;
  const content = [sign, h("span", { class: "unseen" }, STATES[state]), words && h("span", { class: "topic" }, words)];
  return h("td", { class: state }, button(content, () => showAnswer(student, question, cellOf(student, question)), { title: topic, "data-role": question.id }));
}

function handInCell(student, refresh) {
  const { hand_in, late } = student;
  const receipt = hand_in && say(hand_in.manner === "by-student" ? "desk.board.handed-in" : "desk.board.collected", { time: moment(hand_in.time) });
  return h(
    "td",
    { class: "hand-in" },
    hand_in && [link(receipt, "copy", { student: student.id }), h("span", { class: "soft" }, ` ${hand_in.receipt}`)],
    hand_in && !hand_in.is_current && h("div", { class: "soft" }, say("desk.board.changed")),
    late && plainButton(say("desk.board.late", { time: moment(late.time) }), () => judgeLateWork(student, refresh)),
  );
}

/** A question's heading, with how many of these rows are green in it. */
function heading(question, states) {
  const done = states.filter((state) => ["green", "answered"].includes(state)).length;
  return h("th", { scope: "col", title: question.title }, h("span", {}, question.title), h("b", {}, `${done}/${states.length}`));
}

function namedTable({ questions, students }, refresh) {
  const headings = questions.map((question) => heading(question, students.map((student) => cellOf(student, question).state)));
  const presence = ({ is_present }) => h("span", { class: is_present ? "dot present" : "dot", role: "img", "aria-label": say(is_present ? "desk.link.present" : "desk.board.away") });
  const rows = students.map((student) =>
    h("tr", { id: `row-${student.id}` }, h("th", { scope: "row" }, presence(student), student.name), questions.map((question) => cell(student, question)), handInCell(student, refresh)),
  );
  const top = h("tr", {}, h("th", { class: "who" }, say("desk.subjects.student")), headings, h("th", { class: "hand-in" }, say("desk.board.copy")));
  return h("table", {}, h("thead", {}, top), h("tbody", {}, rows));
}

function namelessTable({ questions, rows }) {
  const headings = questions.map((question, index) => heading(question, rows.map((states) => states[index])));
  const lines = rows.map((states) => h("tr", {}, states.map((state) => h("td", { class: state, "aria-label": STATES[state] }, SIGNS[state]))));
  return h("table", { class: "nameless" }, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, lines));
}

function topLine(board, titleOf, refresh) {
  const stage = { ...board, id: place().stage, title: titleOf(place().stage) };
  const others = board.open_stages.filter((id) => id !== stage.id).map((id) => [" ", link(titleOf(id), "board", { stage: id }, { class: "tag" })]);
  const state = openingState(board.isProjected ? { ...stage, still_open_for: [] } : stage, board.students);
  const toLink = link(say("desk.tab.link"), "link");
  return [
    row(h("span", {}, state), spacer(), board.isProjected ? h("b", { class: "address" }, board.addresses[0]) : openingControls(stage, board.students, refresh)),
    others.length > 0 && !board.isProjected && help(say("desk.board.also-open"), others),
    !board.is_open && h("p", { class: "note" }, say("desk.board.link-closed"), " ", toLink),
    faultNotes(board.faults),
  ];
}

export async function boardScreen(signal, course) {
  const follow = await following("board", signal);
  const { opening, open_stages } = follow.data;
  // A stage that has never been on the link has nothing to show, and the teacher came for the one that is.
  if (!signal.aborted && !opening.is_shown && opening.closes_at === 0 && open_stages.length > 0) {
    remember("board", { stage: open_stages.at(-1) });
    redraw();
    return null;
  }
  const titleOf = (stage) => course.stages.find(({ id }) => id === stage)?.title ?? stage;
  const projected = h("input", { type: "checkbox", id: "projected", checked: isProjected() });
  projected.onchange = () => {
    sessionStorage.setItem(PROJECTED_KEY, projected.checked);
    follow.redraw();
  };
  const aboutStage = ({ students, to_explain, ...rest }) => ({ ...rest, isProjected: isProjected(), students: students.map(({ id, name }) => ({ id, name })) });
  const aboutWork = ({ questions, students }) => ({ questions, students: students.map(({ seen_at, ...rest }) => rest) });
  const legend = Object.entries(STATES).map(([state, label]) => h("span", { class: `tag ${state}` }, `${SIGNS[state]} ${label}`));
  return [
    follow.part("section", aboutStage, (board) => topLine(board, titleOf, follow.refresh), { id: "board-top" }),
    follow.part("section", (board) => (isProjected() ? forTheRoom(board).toExplain : board.to_explain), toExplain, { id: "to-explain" }),
    h(
      "section",
      {},
      h("div", { class: "row wrapping", id: "board-legend" }, legend, spacer(), h("label", { class: "row" }, projected, say("desk.board.projected"))),
      follow.part(
        "div",
        (board) => (isProjected() ? forTheRoom(board) : aboutWork(board)),
        (picked) => (picked.rows ? namelessTable(picked) : namedTable(picked, follow.refresh)),
        { id: "board" },
      ),
    ),
  ];
}
