// The box in which the teacher types an answer's points.

import { h } from "./elements.js";
import { NO_MARK } from "./marks.js";
import { endDraft } from "./saving.js";
import { digitOf, hasModifier } from "./shortcuts.js";
import { addStrayText } from "./stray.js";
import { number, parseNumber, say } from "./words.js";

export class PointsBox {
  /** `onType` receives the mark after each key. `onEnter` goes on, and `onComment` opens the comment. */
  constructor({ onType, onEnter, onComment }) {
    Object.assign(this, { onType, onEnter, onComment });
    this.element = h("input", {
      id: "points",
      inputmode: "decimal",
      autocomplete: "off",
      "aria-label": say("desk.mark.points"),
      placeholder: say("desk.mark.points"),
      onfocus: () => this.rememberMark(),
      oninput: () => this.read(),
      onkeydown: (event) => this.press(event),
      onblur: endDraft,
    });
  }

  /** Show a card's typed points. A mark that is made of ticks leaves the box empty. */
  show(card) {
    const { points, items } = card.answer.given;
    this.card = card;
    this.element.value = points === null || items ? "" : number(points);
    this.element.setCustomValidity("");
    this.rememberMark();
  }

  rememberMark() {
    const { points, items } = this.card.answer.given;
    this.markBefore = { points, items };
  }

  /** Put the cursor in the box, ready to replace what it holds. */
  open() {
    this.element.focus();
    this.element.select();
  }

  /** Type a character at the cursor, as the keyboard would. */
  insert(character) {
    const box = this.element;
    box.setRangeText(character, box.selectionStart, box.selectionEnd, "end");
    this.read();
  }

  read() {
    const { maximum } = this.card.question;
    const isEmpty = !this.element.value.trim();
    const points = parseNumber(this.element.value);
    const isValid = points >= 0 && points <= maximum;
    const rule = say("desk.error.number", { lowest: 0, highest: maximum });
    this.element.setCustomValidity(isValid || isEmpty ? "" : rule);
    if (isValid) this.onType({ points, items: null });
    else if (isEmpty && !this.markBefore.items) this.onType(NO_MARK);
    // The 2 of a mistyped 25 must not stay as the mark.
    else this.onType(this.markBefore);
  }

  press(event) {
    if (hasModifier(event)) return;
    const action = this.actionFor(event);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  }

  actionFor(event) {
    const box = this.element;
    const digit = digitOf(event);
    if (digit && !event.shiftKey && event.key !== digit) return () => this.insert(digit);
    if (event.key === "Escape") return () => box.blur();
    if (event.key === "Enter") return () => box.reportValidity() && !event.repeat && this.onEnter();
    if (!/^\p{L}$/u.test(event.key)) return null;
    // A letter ends the number. Left in the box, it would make the number unreadable and undo the mark.
    if (event.key.toLowerCase() === "c" && !box.value.endsWith(" ")) {
      return () => box.reportValidity() && this.onComment();
    }
    return () => {
      box.blur();
      addStrayText(event.key);
    };
  }
}
