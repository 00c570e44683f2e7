// Saves marks and comments, one request at a time and in order. What cannot be saved yet waits here.
//
// A card is one answer to one question: `{ scope, question, answer }`. `answer.given` is what the teacher gave.

import { redraw } from "./address.js";
import { hidesNames } from "./anonymity.js";
import { button, h } from "./elements.js";
import { afterEachChange, post } from "./server.js";
import { clearWarning, warn } from "./warnings.js";
import { say } from "./words.js";

const RETRY_MS = 4000;
const TYPING_PAUSE_MS = 1500;

// The changes to send, each `{ edit, given, commentBefore }`. The first stays here while it is on its way.
let queue = [];
// The edit under way, as `{ card, queued, entry }`. It lasts while the cursor stays in one box, and is saved at
// each pause. `queued` is its mark as last put in the queue, and `entry` its entry in the history.
let draft = null;
let sending = null;
let pauseTimer = null;
let retryTimer = null;
// The causes of the warnings that hold a comment which the server refused.
const refusedComments = new Set();

export const savingState = h("span", { id: "saving", role: "status" });

function showState(state, sentence) {
  savingState.className = state;
  savingState.textContent = sentence;
}

/** Change fields of a card's mark, and save it as one action of the history. */
export function change(card, fields) {
  endDraft();
  changeByTyping(card, fields);
  endDraft();
}

/** Change fields of a card's mark, and save it at the next pause. All that is typed in a box is one action. */
export function changeByTyping(card, fields) {
  if (draft?.card !== card) endDraft();
  draft ??= { card, queued: { ...card.answer.given }, entry: null };
  Object.assign(card.answer.given, fields);
  if (!retryTimer) showState("busy", say("desk.saving"));
  clearTimeout(pauseTimer);
  pauseTimer = setTimeout(queueDraft, TYPING_PAUSE_MS);
}

/** Save now what is being typed. Whatever is typed next is another action. */
export function endDraft() {
  queueDraft();
  draft = null;
}

const hasUnqueuedTyping = () =>
  draft !== null && JSON.stringify(draft.card.answer.given) !== JSON.stringify(draft.queued);

function queueDraft() {
  if (!draft) return;
  if (hasUnqueuedTyping()) {
    const given = { ...draft.card.answer.given };
    queue.push({ edit: draft, given, commentBefore: draft.queued.comment });
    draft.queued = given;
  }
  flush();
}

/** Wait until each change has been sent once, whether or not the server took it. */
export async function allSent() {
  endDraft();
  while (sending) await sending;
}

/** Wait until each change is saved. Throw if one cannot be, as what follows would miss that change. */
export async function allSaved() {
  if (queue.length) flush();
  await allSent();
  if (queue.length) throw new Error(say("desk.unsaved-first"));
}

function flush() {
  sending ??= sendQueue().finally(() => {
    sending = null;
    if (queue.length && !retryTimer) flush();
  });
}

async function sendQueue() {
  let wasRefused = false;
  while (queue.length) {
    try {
      await send(queue[0]);
      queue.shift();
    } catch (error) {
      if (!error.isStale) return retryLater(error);
      giveUp(queue[0].edit.card, error);
      wasRefused = true;
    }
  }
  clearTimeout(retryTimer);
  retryTimer = null;
  clearWarning("unsaved");
  if (wasRefused) {
    showState("failed", say("desk.unsaved"));
    redraw();
  } else if (!hasUnqueuedTyping()) {
    showState("saved", say("desk.saved"));
  }
}

async function send({ edit, given }) {
  const { scope, question, answer } = edit.card;
  const students = answer.students.map(({ id }) => id);
  const saved = await post("mark", {
    ...scope,
    question: question.id,
    students,
    seen: answer.seen,
    replaces: edit.entry,
    ...given,
  });
  answer.seen = saved.seen;
  edit.entry = saved.entry;
  forgetRefusedComment(commentCause(given.comment));
}

function retryLater(error) {
  const count = new Set(queue.map(({ edit }) => edit.card)).size;
  showState("failed", say("desk.unsaved"));
  warn(
    "unsaved",
    `${say("desk.unsaved-marks", { count })} ${error.message}`,
    button(say("desk.retry"), flush),
  );
  clearTimeout(retryTimer);
  retryTimer = setTimeout(flush, RETRY_MS);
}

/** Drop the changes to a card that was changed elsewhere. Its comment stays on show, to be copied. */
function giveUp(card, error) {
  const { comment } = card.answer.given;
  const isCommentNew = comment.trim() && comment !== queue[0].commentBefore;
  queue = queue.filter(({ edit }) => edit.card !== card);
  if (draft?.card === card) draft = null;
  warn("stale", error.message);
  if (!isCommentNew) return;
  const cause = commentCause(comment);
  const names = hidesNames() ? "…" : card.answer.students.map(({ name }) => name).join(", ");
  refusedComments.add(cause);
  const close = button(say("desk.close"), () => forgetRefusedComment(cause));
  warn(cause, say("desk.unsaved-comment", { comment, names, question: card.question.title }), close);
}

const commentCause = (comment) => `comment ${comment.trim()}`;

function forgetRefusedComment(cause) {
  refusedComments.delete(cause);
  clearWarning(cause);
}

// Once any later change has gone through, the page is up to date again.
afterEachChange(() => {
  clearWarning("stale");
  if (!queue.length && !draft) showState("saved", say("desk.saved"));
});

// A tablet may close a hidden page without any other event.
document.addEventListener("visibilitychange", endDraft);
addEventListener("beforeunload", (event) => {
  endDraft();
  if (queue.length || refusedComments.size) event.preventDefault();
});
