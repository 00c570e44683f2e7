// What the grader found in an answer's code, and the button that makes it look where it has not yet.

import { endOfDeposit } from "./deposits.js";
import { button, h, help, row } from "./elements.js";
import { editListings } from "./listing.js";
import { get, startDeposit } from "./server.js";
import { say } from "./words.js";

/** Have the faulty lines of a card's answer found, and put them in the card. Its mark is left as it is. */
async function findFaults({ scope, question, answer }) {
  const students = answer.students.map(({ id }) => id);
  await startDeposit({ ...scope, finds_faults: 1 }, students.join("\n"));
  const state = await endOfDeposit();
  if (state.has_failed) throw new Error(state.told.join(" "));
  const { cards } = await get("copy", { ...scope, student: students[0] });
  const found = cards.find((card) => card.question.id === question.id)?.answer;
  // The student may have handed in another answer meanwhile.
  if (found?.key !== answer.key) throw new Error(say("desk.fault.answer-changed"));
  const { texts, edits, may_find_faults } = found;
  Object.assign(answer, { texts, edits, may_find_faults });
}

/** Search, and call `onChange` at the start and at the end. The teacher can go on marking meanwhile. */
async function search(card, onChange) {
  card.search = "running";
  onChange();
  try {
    await findFaults(card);
    card.search = "done";
  } catch (error) {
    card.search = null;
    throw error;
  } finally {
    onChange();
  }
}

/** The edits of a card's answer, or the way to ask for them. `onChange` must draw the card again. */
export function faultsPart(card, onChange) {
  const { edits, texts, may_find_faults } = card.answer;
  const hasFaultyLine = texts.some(({ faults }) => Object.keys(faults).length > 0);
  let content = null;
  if (edits.length) content = editListings(edits);
  else if (card.search === "running") content = row(h("progress"), say("desk.fault.searching"));
  else if (card.search === "done" && !hasFaultyLine) content = help(say("desk.fault.none"));
  else if (may_find_faults) {
    content = [button(say("desk.fault.find"), () => search(card, onChange)), help(say("desk.fault.find.help"))];
  }
  return content && h("div", { id: "faults", role: "status" }, content);
}
