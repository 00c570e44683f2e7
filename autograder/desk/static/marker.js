// The marking screen for a list of cards: all the answers to one question, or all the answers of one copy.

import { scope } from "./address.js";
import { answerParts, referencePanes } from "./answer.js";
import { CommentBox } from "./comment.js";
import { button, fill, h, plainButton, row, spacer } from "./elements.js";
import {
  allOrNothing,
  isWaiting,
  markWithToggled,
  NO_MARK,
  pointsOf,
  proposalFor,
  ticksOf,
} from "./marks.js";
import { PointsBox } from "./points.js";
import { change, changeByTyping } from "./saving.js";
import { editScale } from "./scale.js";
import { hasModifier, isTextBox, MODIFIER, shortcutLabel, shortcutOf } from "./shortcuts.js";
import { offerStrayTextTo } from "./stray.js";
import { number, say } from "./words.js";

let newestMarker = null;

addEventListener("keydown", (event) => {
  if (newestMarker?.element.isConnected && !event.target.closest("dialog")) newestMarker.press(event);
});

export class Marker {
  /**
   * `onChange` is called whenever a mark changes or another card is shown, and `onEnd` when the teacher goes
   * on and no card waits. `heading` is an element to show above the answer.
   */
  constructor(cards, { onChange, onEnd, heading }) {
    Object.assign(this, { onChange, onEnd, heading });
    this.cards = cards.map((card) => ({ ...card, scope: scope() }));
    this.points = new PointsBox({
      onType: (mark) => this.type(mark),
      onEnter: () => this.goOn(),
      onComment: () => this.comment.open(),
    });
    this.comment = new CommentBox(this.cards, {
      onType: (comment) => changeByTyping(this.card, { comment }),
      onEnd: () => this.goOn(),
    });
    this.reference = h("div", { class: "reference" });
    this.answer = h("div", { class: "pane answer" });
    this.total = h("div", { id: "total" });
    this.marks = h("div", { class: "pane marks" });
    // In this order, Tab leads from the points to the comment, then to the button that goes on.
    this.element = h(
      "div",
      { class: "marker" },
      this.reference,
      this.answer,
      this.marks,
      this.comment.element,
    );
    newestMarker = this;
    // The notice about stray text must learn of the box once the screen is on the page.
    setTimeout(offerStrayTextTo, 0, this.comment);
  }

  get card() {
    return this.cards[this.index];
  }

  // Moving between cards

  show(index) {
    if (!(index in this.cards)) return;
    this.leaveTextBox();
    const questionBefore = this.card?.question;
    this.index = index;
    // A statement that is not drawn again keeps its scroll. The report beside code changes with each answer.
    if (questionBefore !== this.card.question || questionBefore.is_code) this.drawReference();
    this.drawAnswer();
    this.answer.scrollTop = 0;
    this.comment.show(this.card);
    this.drawMarks();
    this.onChange();
  }

  drawReference() {
    const { card } = this;
    // The mark and the comment are not drawn again, since the teacher may be typing in them.
    const onSearch = () => {
      if (card !== this.card) return;
      this.drawReference();
      this.drawAnswer();
    };
    fill(this.reference, referencePanes(card, onSearch));
  }

  drawAnswer() {
    fill(this.answer, h("h3", {}, say("desk.answer")), this.heading, answerParts(this.card));
  }

  /** Show the next card that waits, going round to the first one. */
  goOn() {
    this.leaveTextBox();
    for (let step = 1; step < this.cards.length; step++) {
      const index = (this.index + step) % this.cards.length;
      if (isWaiting(this.cards[index])) return this.show(index);
    }
    if (!isWaiting(this.card)) this.onEnd?.();
  }

  /** Take the cursor out of the points or the comment, which saves what was typed there. */
  leaveTextBox() {
    if (isTextBox(document.activeElement)) document.activeElement.blur();
  }

  // Changing the mark

  give({ points, items }) {
    this.leaveTextBox();
    change(this.card, { points, items });
    this.drawMarks();
    this.onChange();
  }

  giveAndGoOn(mark) {
    if (!mark) return;
    this.give(mark);
    this.goOn();
  }

  /** Follow the points as they are typed. Only the total is drawn again, so that the box keeps the cursor. */
  type(mark) {
    changeByTyping(this.card, mark);
    this.drawTotal();
    this.onChange();
  }

  /** Tick or untick the item of this number. Where there is no scale, start the points with this digit. */
  pressDigit(digit) {
    const { items } = this.card.question;
    if (!items.length) {
      if (document.activeElement !== this.points.element) this.points.open();
      this.points.insert(digit);
    } else if (items[digit - 1]) {
      this.give(markWithToggled(this.card, items[digit - 1]));
    }
  }

  // The keyboard

  press(event) {
    const action = this.shortcutAction(event) ?? this.moveAction(event);
    if (!action) return;
    event.preventDefault();
    // A screen that is being replaced is inert. A key that is held down must not mark the whole class.
    const isHeld = event.repeat && !event.key.startsWith("Arrow");
    if (!this.element.closest("[inert]") && !isHeld) action();
  }

  shortcutAction(event) {
    const key = shortcutOf(event);
    if (/^\d$/.test(key)) return () => this.pressDigit(key);
    const actions = {
      t: () => this.giveAndGoOn(allOrNothing(this.card, true)),
      r: () => this.giveAndGoOn(allOrNothing(this.card, false)),
      a: () => this.giveAndGoOn(proposalFor(this.card, this.cards)),
      p: () => this.points.open(),
      c: () => this.comment.open(),
      enter: () => this.points.element.reportValidity() && this.goOn(),
      delete: () => this.give(NO_MARK),
      backspace: () => this.give(NO_MARK),
    };
    return actions[key];
  }

  /** The keys that need no modifier. They only show another card. */
  moveAction(event) {
    if (hasModifier(event) || isTextBox(event.target) || event.target.matches("select")) return null;
    if (event.key === "ArrowLeft") return () => this.show(this.index - 1);
    if (event.key === "ArrowRight") return () => this.show(this.index + 1);
    if (event.key === "Enter" && !event.target.closest("button, a, summary")) return () => this.goOn();
    return null;
  }

  // The pane of the mark

  drawMarks() {
    const { question } = this.card;
    const hadFocus = [...this.marks.querySelectorAll(".item")].indexOf(document.activeElement);
    const itemButtons = question.items.map((item, index) => this.itemButton(item, index));
    this.items = h("div", { class: "items" }, itemButtons);
    this.points.show(this.card);
    fill(
      this.marks,
      this.total,
      row(
        plainButton(say("desk.mark.clear"), () => this.give(NO_MARK)),
        spacer(),
        !question.is_code && plainButton(say("desk.scale.edit"), () => editScale(question)),
      ),
      itemButtons.length > 0 &&
        h("div", { class: "soft" }, say("desk.mark.tick-keys", { modifier: MODIFIER })),
      this.items,
      this.proposalButton(),
      row(
        this.decisionButton("T", true, say("desk.mark.all"), say("desk.mark.all.help")),
        this.decisionButton("R", false, say("desk.mark.none"), say("desk.mark.none.help")),
      ),
      h("label", { class: "row" }, shortcutLabel("P"), this.points.element),
    );
    // A teacher who reached an item with Tab keeps their place.
    itemButtons[hadFocus]?.focus();
    this.drawTotal();
  }

  drawTotal() {
    const { question, answer } = this.card;
    const points = pointsOf(this.card);
    let origin = h("span", { class: "soft" }, say("desk.mark.yours"));
    if (points === null) origin = h("span", { class: "tag waiting" }, say("desk.mark.waiting"));
    else if (answer.given.points === null) origin = h("span", { class: "soft" }, say("desk.mark.automatic"));
    const extra = answer.given.extra_credit ? ` + ${number(answer.given.extra_credit)}` : "";
    const mark = `${points === null ? "…" : number(points)} / ${number(question.maximum)}${extra}`;
    fill(this.total, h("b", {}, mark), " ", origin);
    // Points that were typed replace the ticks, so the items are greyed out.
    this.items.classList.toggle("unused", answer.given.points !== null && answer.given.items === null);
  }

  itemButton(item, index) {
    const verdict = this.card.answer.ticked[item.id];
    const judged =
      verdict !== undefined && say(verdict ? "desk.mark.judged-right" : "desk.mark.judged-wrong");
    const content = [
      index < 9 && h("kbd", {}, String(index + 1)),
      h("span", { class: "text" }, h("span", { html: item.html }), judged && [" ", h("small", {}, judged)]),
      h("b", {}, number(item.points)),
    ];
    return button(content, () => this.give(markWithToggled(this.card, item)), {
      class: "item",
      "data-repeatable": true,
      "aria-pressed": String(Boolean(ticksOf(this.card)[item.id])),
    });
  }

  proposalButton() {
    const proposal = proposalFor(this.card, this.cards);
    if (!proposal) return null;
    const label = say(proposal.isTwin ? "desk.mark.as-twin" : "desk.mark.accept", { count: proposal.points });
    return [
      button([shortcutLabel("A"), label], () => this.giveAndGoOn(proposal), { class: "main" }),
      !proposal.isTwin && h("div", { class: "soft" }, say("desk.mark.accept.help")),
    ];
  }

  decisionButton(key, isRight, label, title) {
    const decide = () => this.giveAndGoOn(allOrNothing(this.card, isRight));
    return button([shortcutLabel(key), label], decide, { title, class: "decision" });
  }
}
