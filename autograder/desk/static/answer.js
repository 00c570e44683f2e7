// What the teacher reads while marking: the student's answer, and the statement and model answer beside it.

import { h, help } from "./elements.js";
import { faultsPart } from "./faults.js";
import { codeListing } from "./listing.js";
import { say } from "./words.js";

const prosePane = (...children) => h("div", { class: "pane prose" }, children);

/**
 * The statement and the model answer. For code that was run, they are folded above its edits and its report.
 * `onSearch` is called when a search for the faulty lines starts or ends.
 */
export function referencePanes(card, onSearch) {
  const { question, answer } = card;
  const parts = [
    [say("desk.statement"), question.statement_html],
    [say("desk.model"), question.model_html],
  ].filter(([, html]) => html);
  const hasReport = question.is_code && (answer.report_html || answer.notes.length);
  if (!hasReport) return parts.map(([title, html]) => prosePane(h("h3", {}, title), h("div", { html })));
  return prosePane(
    parts.map(([title, html]) => h("details", {}, h("summary", {}, title), h("div", { html }))),
    faultsPart(card, onSearch),
    h("h3", {}, say("desk.report")),
    answer.notes.map((note) => h("p", {}, note)),
    h("div", { html: answer.report_html }),
  );
}

/** The student's text, pictures and outputs, under the grader's doubt about them, if it has one. */
export function answerParts({ answer }) {
  const nothing = say(answer.is_readable ? "desk.answer.blank" : "desk.answer.unreadable");
  return [
    answer.flag && h("p", { class: "note" }, answer.flag),
    answer.texts.map((part) => (part.is_code ? codeListing(part) : h("pre", { class: "typed" }, part.text))),
    answer.pictures.map((src) => h("img", { src, alt: say("desk.answer.picture") })),
    !answer.texts.length && help(nothing),
    answer.output && [help(say("desk.answer.output")), h("pre", { class: "typed" }, answer.output)],
    answer.figures.map((src) => h("img", { src, alt: say("desk.answer.figure") })),
    answer.asides.map(markSetAside),
  ];
}

/** What the teacher had given to an earlier version of the answer. */
function markSetAside({ points, comment, answer }) {
  const title = points === null ? say("desk.aside.comment") : say("desk.aside.mark", { count: points });
  return h(
    "details",
    {},
    h("summary", {}, title),
    answer && h("pre", { class: "typed" }, answer),
    comment && h("blockquote", {}, comment),
  );
}
