// Catches text that is typed outside any text box, as by a teacher who believes that they are in the comment.
//
// From its first character on, such text is only collected. Its spaces press no button, its Enter goes
// nowhere, and its letters choose nothing in a list. Escape or a click ends it. No timer does,
// so slow typing is as safe as fast typing.

import { button, fill, h, row } from "./elements.js";
import { hasModifier, isTextBox, MODIFIER, shortcutOf } from "./shortcuts.js";
import { say } from "./words.js";

const notice = document.getElementById("stray");
// What has been typed so far, or null while the teacher is not typing astray.
let strayText = null;
let commentBox = null;

/** Name the comment box to which stray text is offered: an object with an `element` and `append(text)`. */
export function offerStrayTextTo(box) {
  commentBox = box;
  drawNotice();
}

/** Collect text that came too late for its box, as the letters that follow a number of points. */
export function addStrayText(text) {
  strayText = (strayText ?? "") + text;
  drawNotice();
}

function endStrayText() {
  strayText = null;
  drawNotice();
}

function useAsComment() {
  const text = strayText.trim();
  endStrayText();
  commentBox.append(text);
}

function drawNotice() {
  notice.hidden = strayText === null;
  if (notice.hidden) return fill(notice);
  const canComment = commentBox?.element.isConnected;
  fill(
    notice,
    h("b", {}, say("desk.stray.title")),
    canComment && h("p", {}, say("desk.stray.how", { modifier: MODIFIER })),
    h("blockquote", {}, strayText),
    row(
      canComment && button(say("desk.stray.use"), useAsComment, { class: "main" }),
      button([h("kbd", {}, say("desk.key.escape")), say("desk.close")], endStrayText),
    ),
  );
}

/** The character that a key types, or "". AltGr and Option type characters, but Ctrl and Alt do not. */
function characterOf(event) {
  const isCommand = hasModifier(event) && !event.getModifierState("AltGraph");
  return [...event.key].length === 1 && !isCommand ? event.key : "";
}

/** Collect a key if it belongs to stray text, and say whether it did. */
function collect(event) {
  const character = characterOf(event);
  // A space alone presses the button that has the focus, or scrolls, as on any page.
  if (strayText === null && !character.trim()) return false;
  if (character) addStrayText(character);
  else if (hasModifier(event)) return false;
  else if (event.key === "Enter") addStrayText("\n");
  else if (event.key === "Backspace") strayText = [...strayText].slice(0, -1).join("");
  else if (event.key === "Escape") strayText = null;
  else if (!["ArrowLeft", "ArrowRight", "Delete", "Tab"].includes(event.key)) return false;
  drawNotice();
  return true;
}

function onKeyDown(event) {
  if (isTextBox(event.target) || event.target.closest("dialog")) return;
  if (collect(event)) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (shortcutOf(event) && !["Alt", "Control", "Shift"].includes(event.key)) {
    onShortcut(event);
  }
}

/** A shortcut drops a stray key or word. A sentence is meant as a comment, so the teacher must decide first. */
function onShortcut(event) {
  const isSentence = /\p{L}\s+\p{L}/u.test(strayText ?? "");
  if (!isSentence || !commentBox?.element.isConnected) return endStrayText();
  event.preventDefault();
  event.stopImmediatePropagation();
  if (shortcutOf(event) === "c") useAsComment();
  else notice.animate({ transform: ["scale(1)", "scale(1.05)", "scale(1)"] }, 300);
}

// These listen in the capture phase, so that they come before every other listener.
addEventListener("keydown", onKeyDown, true);
addEventListener("pointerdown", (event) => notice.contains(event.target) || endStrayText(), true);
addEventListener("focusin", (event) => isTextBox(event.target) && endStrayText(), true);
