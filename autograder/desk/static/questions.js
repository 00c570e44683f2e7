// Marking by question: every answer to one question, then the next question.

import { address, button, fill, get, go, h, link, noCopies, place, say } from "./common.js";
import { isWaiting, Marker } from "./marker.js";

const HIDING = "desk-hides-names";
const MOST_NAMES = 3;

export async function questionScreen(signal) {
  const here = place();
  const { questions, question, answers } = await get("question", { question: here.question ?? "" });
  if (!answers.length || signal.aborted) return noCopies();
  const cards = answers.map((answer) => ({ question, answer }));
  const own = questions.find(({ id }) => id === question.id);
  const left = ({ title, waiting }) =>
    waiting ? say("desk.question.left", { title, count: waiting }) : `✔ ${title}`;
  const choice = h(
    "select",
    {
      id: "question",
      "aria-label": say("desk.question"),
      onchange: () => go("question", { question: choice.value }),
    },
    questions.map((each) => h("option", { value: each.id, selected: each === own }, left(each))),
  );
  const hiding = h("input", {
    type: "checkbox",
    checked: Boolean(localStorage.getItem(HIDING)),
    onchange: () => {
      localStorage.setItem(HIDING, hiding.checked ? "yes" : "");
      hiding.blur();
      onChange();
    },
  });
  const [rank, who, finished] = [h("span", { id: "rank" }), h("span", { id: "who" }), h("div")];

  function onChange() {
    const { students } = marker.card.answer;
    own.waiting = marker.cards.filter(isWaiting).reduce((sum, { answer }) => sum + answer.students.length, 0);
    choice.selectedOptions[0].textContent = left(own);
    rank.textContent = `${marker.index + 1} / ${cards.length}`;
    const names = students
      .slice(0, MOST_NAMES)
      .map(({ id, name }, index) => [index > 0 && ", ", link(name, "copy", { student: id })]);
    fill(
      who,
      students.length > 1 &&
        h("span", { class: "tag" }, say("desk.question.equal", { count: students.length })),
      " ",
      !hiding.checked && [names, students.length > MOST_NAMES && "…"],
    );
    const next = link(say("desk.tab.downloads"), "downloads");
    const isOver = questions.every(({ waiting }) => !waiting);
    fill(
      finished,
      isOver && h("p", { class: "note done", id: "finished" }, say("desk.question.finished"), " ", next),
    );
  }

  function onEnd() {
    const next = questions.find(({ waiting }) => waiting);
    if (next) go("question", { question: next.id });
  }

  // Equal answers with different marks have one key, so the rank is tried first.
  const isAsked = (card) => card?.answer.key === here.answer;
  const asked = isAsked(cards[here.rank]) ? Number(here.rank) : cards.findIndex(isAsked);
  const marker = new Marker(cards, 0, signal, {
    onEnd,
    onChange() {
      onChange();
      // Drawing the screen again comes back to this answer. The address names nobody, as names may be hidden.
      const shown = address("question", {
        question: question.id,
        answer: marker.card.answer.key,
        rank: marker.index,
      });
      if (location.hash !== shown) history.replaceState(null, "", shown);
    },
  });
  marker.show(asked >= 0 ? asked : Math.max(0, cards.findIndex(isWaiting)));
  const step = (sign, label, by) =>
    button(
      sign,
      (event) => {
        event.target.blur();
        marker.show(marker.index + by);
      },
      { "aria-label": label, title: label },
    );
  const steps = [step("←", say("desk.question.previous"), -1), rank, step("→", say("desk.question.next"), 1)];
  const hide = h("label", { class: "row" }, hiding, say("desk.question.hide"));
  return [h("div", { class: "row bar" }, choice, steps, who, hide), finished, marker.element];
}
