// Undo and redo: Ctrl+Z, and the line at the bottom of every screen that names the class's last action.

import { go, place, redraw } from "./address.js";
import { hidesNames } from "./anonymity.js";
import { button, fill, h } from "./elements.js";
import { allSaved } from "./saving.js";
import { afterEachChange, get, post } from "./server.js";
import { isTextBox, UNDO_KEYS } from "./shortcuts.js";
import { say } from "./words.js";

const REFRESH_DELAY_MS = 200;
// Nothing that is done on these screens is in the history. There Ctrl+Z would undo something older, such as the class list.
const SCREENS_WITH_NO_UNDO = ["link", "board"];

export const lastActionLine = h("span", { id: "last-action", role: "status" });

// The entry that was just undone, as `{ entry, text, className }`. It is shown until the next change.
let justUndone = null;
// An action that no class's history holds, as `{ text, revert }`: the deletion of a class.
let outsideAction = null;
// The id of the entry that the bottom line names as the last action, while that line is up to date.
let namedEntry = null;
let refreshTimer = null;
let refreshCount = 0;
// Undos run one after another, so that two quick presses undo two actions.
let lastStep = Promise.resolve();

/** Undo this entry of the history. */
export const undo = (entry) => inTurn(() => step("undo", entry));

/** Redo this entry of the history, or by default the last one that was undone. */
export const redo = (entry) => inTurn(() => step("redo", entry));

const undoLast = () => inTurn(() => (outsideAction ? outsideAction.revert() : step("undo")));

/** Until the next change, let the bottom line and Ctrl+Z call `revert`, and not undo in the class on show. */
export function offerToRevert(text, revert) {
  outsideAction = { text, revert };
}

/** Run `task` after the earlier ones. Its failure reaches the caller, and does not stop the later ones. */
function inTurn(task) {
  lastStep = Promise.allSettled([lastStep]).then(task);
  return lastStep;
}

async function step(direction, entry) {
  const main = document.querySelector("main");
  // The screen is about to be out of date, so nothing may be marked on it.
  main.inert = true;
  try {
    await allSaved();
    const result = await post(direction, { entry, expected: entry ? null : namedEntry });
    const className = result.class ?? place().class;
    if (direction === "undo") justUndone = { entry: result.entry, text: result.text, className };
    showConcerned(result, className);
  } catch (error) {
    main.inert = false;
    drawLastAction();
    throw error;
  }
}

/** Go to the answer or the copy that an undo has changed. The history stays on show, to undo more. */
function showConcerned({ stage, student, question }, className) {
  const { view } = place();
  const fields = { class: className, stage: stage || place().stage };
  if (view === "history") go(view, { class: className });
  else if (question) go(view === "copy" && student ? "copy" : "question", { ...fields, question, student });
  else if (student && stage) go("copy", { ...fields, student });
  else if (stage || className !== place().class) go(view === "copy" ? "term" : view, fields);
  else redraw();
}

function drawLine(label, text, control) {
  const isAnonymous = place().view === "question" && hidesNames();
  const shown = isAnonymous ? say("desk.undo.hidden") : text;
  fill(lastActionLine, h("span", { title: shown }, h("b", {}, label), " ", shown), control);
}

function drawUndoable(text, action) {
  drawLine(say("desk.undo.last"), text, button([h("kbd", {}, UNDO_KEYS), say("desk.undo")], action));
}

/** Draw the bottom line for the class on show. */
export async function drawLastAction() {
  const turn = ++refreshCount;
  namedEntry = null;
  if (SCREENS_WITH_NO_UNDO.includes(place().view)) {
    lastActionLine.classList.remove("undone");
    return fill(lastActionLine, h("span", { class: "soft" }, say("desk.link.no-undo")));
  }
  const wasUndone = justUndone?.className === place().class;
  lastActionLine.classList.toggle("undone", wasUndone);
  if (outsideAction) return drawUndoable(outsideAction.text, undoLast);
  if (wasUndone) {
    const { entry, text } = justUndone;
    return drawLine(
      say("desk.undo.done"),
      text,
      button(say("desk.redo"), () => redo(entry)),
    );
  }
  // If the server fails, the screen itself says so.
  const { entries } = await get("history").catch(() => ({ entries: [] }));
  if (turn !== refreshCount) return;
  const last = entries.find(({ is_undone, is_by_students }) => !is_undone && !is_by_students);
  namedEntry = last?.id ?? null;
  if (last) drawUndoable(last.text, () => undo(last.id));
  else fill(lastActionLine);
}

afterEachChange(() => {
  justUndone = outsideAction = namedEntry = null;
  // Until the line is drawn again, its button would act on an older action.
  refreshCount++;
  lastActionLine.querySelector("button")?.setAttribute("disabled", "");
  clearTimeout(refreshTimer);
  refreshTimer = setTimeout(drawLastAction, REFRESH_DELAY_MS);
});

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const isOurs = (event.ctrlKey || event.metaKey) && !event.altKey && ["z", "y"].includes(key);
  // In a text box, the browser undoes the typing.
  if (!isOurs || isTextBox(event.target) || document.querySelector("dialog")) return;
  event.preventDefault();
  // A key that is held down must not undo the whole term.
  if (event.repeat || SCREENS_WITH_NO_UNDO.includes(place().view)) return;
  if (key === "y" || event.shiftKey) redo();
  else undoLast();
});
