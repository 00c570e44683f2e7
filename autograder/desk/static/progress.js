// Progress for each question: how many answers are marked, and how the class did on those.
//
// A question's progress is `{ id, title, maximum, full, partial, zero, waiting, mean }`, as desk/progress.py gives it.

import { link } from "./address.js";
import { h, row, spacer } from "./elements.js";
import { pointsOf } from "./marks.js";
import { percent, say } from "./words.js";

const OUTCOMES = {
  full: say("desk.progress.full"),
  partial: say("desk.progress.partial"),
  zero: say("desk.progress.zero"),
  waiting: say("desk.mark.waiting"),
};
// Points that are a sum of decimals may fall short of the maximum by this much.
const ROUNDING = 1e-9;

const markedCount = ({ full, partial, zero }) => full + partial + zero;

const answerCount = (progress) => markedCount(progress) + progress.waiting;

function outcomeOf(points, maximum) {
  if (points === null) return "waiting";
  if (points <= 0) return "zero";
  return points / maximum >= 1 - ROUNDING ? "full" : "partial";
}

/** The counts and the mean of one question's cards, so that its progress follows each key with no request. */
export function progressOfCards(cards) {
  const counts = { full: 0, partial: 0, zero: 0, waiting: 0 };
  let sum = 0;
  for (const card of cards) {
    const { students, given } = card.answer;
    const points = pointsOf(card) === null ? null : pointsOf(card) + (given.extra_credit ?? 0);
    counts[outcomeOf(points, card.question.maximum)] += students.length;
    sum += (points ?? 0) * students.length;
  }
  return { ...counts, mean: markedCount(counts) ? sum / markedCount(counts) : null };
}

const markedSentence = (progress) => say("desk.progress.marked", { count: markedCount(progress), total: answerCount(progress) });

const meanSentence = ({ mean, maximum, waiting }) =>
  mean !== null && say(waiting ? "desk.progress.mean-so-far" : "desk.progress.mean", { mean, maximum });

/** All that a question's bar shows, in words, for a tooltip and for a screen reader. */
function inWords(progress) {
  const counts = Object.entries(OUTCOMES).map(([outcome, label]) =>
    say("desk.progress.count", { label, number: progress[outcome] }),
  );
  return [progress.title, markedSentence(progress), meanSentence(progress), ...counts].filter(Boolean).join("\n");
}

const outcomesBar = (progress) =>
  h(
    "span",
    { class: "outcomes" },
    Object.keys(OUTCOMES).map((outcome) => h("span", { class: outcome, style: `flex-grow: ${progress[outcome]}` })),
  );

function questionLink(progress, content, properties = {}) {
  const words = inWords(progress);
  const shared = { class: progress.waiting > 0 && "unfinished", title: words, "aria-label": words };
  return link([content, outcomesBar(progress)], "question", { question: progress.id }, { ...shared, ...properties });
}

/** A small link for each question, to fit in the bar of the marking screen. */
export function progressChips(questions, currentId) {
  return questions.map((progress, index) => {
    const { id, title, mean, maximum } = progress;
    // A question with no points is left out, so the number in the title comes before the rank.
    const rank = title.match(/^\S+\s(\d+)\s·/)?.[1] ?? index + 1;
    const content = [
      h("span", {}, h("b", {}, say("desk.progress.short", { rank })), mean !== null && h("small", {}, percent(mean / maximum))),
      h("span", { class: "count" }, `${markedCount(progress)}/${answerCount(progress)}`),
    ];
    return questionLink(progress, content, { "aria-current": id === currentId && "true" });
  });
}

/** The section of the stage's screen, with a card for each question. */
export function progressSection(questions) {
  const legend = Object.entries(OUTCOMES).map(([outcome, label]) =>
    h("span", { class: "legend soft" }, h("i", { class: outcome }), label),
  );
  const card = (progress) =>
    questionLink(progress, [
      h("b", {}, progress.title),
      h("span", { class: "row soft" }, h("span", { class: "count" }, markedSentence(progress)), spacer(), meanSentence(progress)),
    ]);
  return h(
    "section",
    { id: "progress" },
    row(h("h2", {}, say("desk.progress.title")), spacer(), legend),
    h("div", { class: "question-cards" }, questions.map(card)),
  );
}
