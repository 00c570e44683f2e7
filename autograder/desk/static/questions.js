// The screen that marks by question: every answer to one question, then the next question.

import { go, link, place, remember } from "./address.js";
import { hidesNames, setHidesNames } from "./anonymity.js";
import { button, fill, h, select } from "./elements.js";
import { Marker } from "./marker.js";
import { isWaiting } from "./marks.js";
import { progressChips, progressOfCards } from "./progress.js";
import { get } from "./server.js";
import { drawLastAction } from "./undo.js";
import { say } from "./words.js";
import { noCopies } from "./work.js";

const questionLabel = ({ title, waiting }) =>
  waiting ? say("desk.question.left", { title, count: waiting }) : `✔ ${title}`;

/** The index of the card that the address asks for, else of the first one that waits. */
function firstIndex(cards, { student, answer, rank }) {
  const hasKey = (card) => card?.answer.key === answer;
  // Equal answers with different marks share a key, so the rank is tried first.
  if (hasKey(cards[rank]) && rank in cards) return Number(rank);
  const isOfStudent = (card) => card.answer.students.some(({ id }) => id === student);
  for (const test of [isOfStudent, hasKey, isWaiting]) {
    if (cards.some(test)) return cards.findIndex(test);
  }
  return 0;
}

/** Who gave an answer. Each name leads to that student's copy. */
function authors(students) {
  const count = students.length;
  const names = students.map(({ id, name }, index) => [
    index > 0 && ", ",
    link(name, "copy", { student: id }),
  ]);
  return [
    count > 1 && [h("span", { class: "tag" }, say("desk.question.equal", { count })), " "],
    !hidesNames() && names,
  ];
}

export async function questionScreen(signal) {
  const asked = place();
  const { questions, question, in_variant, answers } = await get("question", {
    question: asked.question ?? "",
  });
  if (!answers.length || signal.aborted) return noCopies();
  const current = questions.find(({ id }) => id === question.id);
  const choice = select(
    questions.map((each) => [each.id, questionLabel(each)]),
    question.id,
    {
      id: "question",
      "aria-label": say("desk.question"),
      onchange: () => go("question", { question: choice.value }),
    },
  );
  const hiding = h("input", {
    type: "checkbox",
    checked: hidesNames(),
    onchange: () => {
      setHidesNames(hiding.checked);
      hiding.blur();
      onChange();
      drawLastAction();
    },
  });
  const rank = h("span", { id: "rank" });
  const chips = h("div", { class: "question-chips", role: "group", "aria-label": say("desk.progress.title") });
  const who = h("div", { id: "who" });
  const finished = h("div");

  function onChange() {
    Object.assign(current, progressOfCards(marker.cards));
    fill(chips, progressChips(questions, question.id));
    choice.selectedOptions[0].textContent = questionLabel(current);
    rank.textContent = `${marker.index + 1} / ${marker.cards.length}`;
    const { students, variant } = marker.card.answer;
    fill(who, variant && [h("span", { class: "tag" }, say("desk.variant", { variant })), " "], authors(students));
    const isFinished = questions.every(({ waiting }) => !waiting);
    const next = link(say("desk.tab.downloads"), "downloads");
    fill(
      finished,
      isFinished && h("p", { class: "note done", id: "finished" }, say("desk.question.finished"), " ", next),
    );
    // The address names no student, as names may be hidden.
    remember("question", { question: question.id, answer: marker.card.answer.key, rank: marker.index });
  }

  function onEnd() {
    const next = questions.find(({ waiting }) => waiting);
    if (next) go("question", { question: next.id });
  }

  const cards = answers.map((answer) => ({ question: in_variant[answer.variant] ?? question, answer }));
  const marker = new Marker(cards, { onChange, onEnd, heading: who });
  marker.show(firstIndex(cards, asked));
  const stepButton = (arrow, label, step) =>
    button(arrow, () => marker.show(marker.index + step), {
      "aria-label": label,
      title: label,
      "data-repeatable": true,
    });
  const bar = h(
    "div",
    { class: "row bar" },
    choice,
    stepButton("←", say("desk.question.previous"), -1),
    rank,
    stepButton("→", say("desk.question.next"), 1),
    chips,
    h("label", { class: "row hiding" }, hiding, say("desk.question.hide")),
  );
  return [bar, finished, marker.element];
}
