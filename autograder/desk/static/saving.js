// Sends each change of a mark at once, in order. What could not be saved stays here until it is.

import { button, h, post, redraw, say, warn } from "./common.js";

const RETRY_MS = 4000;
const unsaved = new Set();
let sending = null;
let retry = null;

export const savingState = h("span", { id: "saving", role: "status" });

function show(state, sentence) {
  savingState.className = state;
  savingState.textContent = sentence;
}

/** `card` has the `scope`, the `question` and the `answer`, whose `given` is what to save. */
export function save(card) {
  unsaved.add(card);
  flush();
}

/** It settles once nothing is on its way, saved or not. */
export const allSaved = () => sending;

function flush() {
  sending ??= sendAll().finally(() => (sending = null));
}

async function sendAll() {
  let hasLostOne = false;
  if (!retry) show("busy", say("desk.saving"));
  // A card that changes again while it is on its way returns to the end of the set.
  for (const card of unsaved) {
    const { scope, question, answer } = card;
    unsaved.delete(card);
    try {
      const students = answer.students.map(({ id }) => id);
      const asked = { ...scope, question: question.id, students, seen: answer.seen, ...answer.given };
      answer.seen = (await post("mark", asked)).seen;
    } catch (error) {
      if (!error.isStale) return keep(card, error);
      unsaved.delete(card);
      hasLostOne = true;
      const { comment } = answer.given;
      warn([error.message, comment && say("desk.unsaved-comment", { comment })].join(" "));
    }
  }
  if (retry && !hasLostOne) warn();
  clearTimeout(retry);
  retry = null;
  if (hasLostOne) {
    show("failed", say("desk.unsaved"));
    redraw();
  } else {
    show("saved", say("desk.saved"));
  }
}

function keep(card, error) {
  unsaved.add(card);
  show("failed", say("desk.unsaved"));
  warn(
    `${say("desk.unsaved-marks", { count: unsaved.size })} ${error.message}`,
    button(say("desk.retry"), flush),
  );
  clearTimeout(retry);
  retry = setTimeout(flush, RETRY_MS);
}

addEventListener("beforeunload", (event) => {
  if (unsaved.size || sending) event.preventDefault();
});
