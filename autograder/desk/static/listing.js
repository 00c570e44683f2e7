// Code with line numbers: a student's answer with its faulty lines, and the edits that mend it.

import { h, help } from "./elements.js";
import { say } from "./words.js";

// The style sheet draws `data-margin`, so that copying the code takes no number and no sign with it.
const codeLine = (kind, margin, ...content) =>
  h("div", { class: `line ${kind}`, "data-margin": margin }, h("code", {}, content));

/** A student's code. `faults` names the kind of fault on each faulty line, by its number. */
export function codeListing({ text, faults }) {
  const lines = text.trimEnd().split("\n");
  return h(
    "div",
    { class: "listing" },
    lines.map((line, index) => {
      const number = index + 1;
      const kind = faults[number];
      if (!kind) return codeLine("", number, line);
      const label = h("div", { class: "kind" }, say("desk.fault.on-line", { line: number, kind }));
      return [codeLine("faulty", `▶ ${number}`, line), label];
    }),
  );
}

function editedLine({ number, pieces }) {
  const isAdded = number === null;
  const content = pieces.map(([text, isChanged]) => (isChanged ? h(isAdded ? "ins" : "del", {}, text) : text));
  return isAdded ? codeLine("added", "+", content) : codeLine("removed", `${number} −`, content);
}

function editListing({ above, lines }) {
  // An edit that only adds lines has no number to tell its place.
  const onlyAdds = lines.every(({ number }) => number === null);
  const place = above ? say("desk.edits.after", { line: above }) : say("desk.edits.at-top");
  return h("div", { class: "listing" }, onlyAdds && h("div", { class: "place" }, place), lines.map(editedLine));
}

/** The edits that the grader made to an answer: for each, the lines that it removes and adds. */
export const editListings = (edits) => [
  h("h3", {}, say("desk.edits")),
  edits.map(editListing),
  help(say("desk.edits.help")),
];
