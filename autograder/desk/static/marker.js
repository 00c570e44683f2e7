// Marks a list of cards, each a question and an answer: one question's answers, or one copy's questions.

import { ask, button, fill, h, number, post, redraw, say, scope } from "./common.js";
import { allSaved, save } from "./saving.js";

const MOST_COMMENTS = 5;

/** What the answer earns, or null while it waits. */
export const pointsOf = ({ answer }) => answer.given.points ?? answer.automatic;
export const isWaiting = (card) => pointsOf(card) === null;

const ticksOf = ({ answer }) => ({ ...answer.ticked, ...answer.given.items });
const key = (name) => h("kbd", {}, name);
const pane = (name, ...children) => h("div", { class: `pane ${name}` }, children);

function parsePoints(text, maximum) {
  const points = /^(\d+[.,]?\d*|[.,]\d+)$/.test(text) ? Number(text.replace(",", ".")) : NaN;
  return points <= maximum ? points : NaN;
}

export class Marker {
  /** `onChange` is called whenever a mark or the place changes, and `onEnd` when nothing is left to go on to. */
  constructor(cards, index, signal, { onChange, onEnd }) {
    Object.assign(this, { onChange, onEnd, index });
    this.cards = cards.map((card) => ({ ...card, scope: scope() }));
    [this.left, this.middle, this.right] = [
      h("div", { class: "column reference" }),
      pane("answer"),
      pane("marks"),
    ];
    this.below = pane("remark");
    this.element = h(
      "div",
      { class: "marker" },
      this.left,
      h("div", { class: "column" }, this.middle, this.below),
      this.right,
    );
    // A clicked button must not take the focus, or Enter would press it again.
    this.element.onmousedown = (event) => {
      if (event.target.closest("button")) {
        event.preventDefault();
        document.activeElement.blur();
      }
    };
    addEventListener("keydown", (event) => this.press(event), { signal });
  }

  get card() {
    return this.cards[this.index];
  }

  show(index) {
    if (!(index in this.cards)) return;
    const before = this.drawn?.question;
    this.index = index;
    this.drawn = this.card;
    // The statement keeps its scroll from one answer to the next.
    if (before !== this.card.question || before.is_code) fill(this.left, reference(this.card));
    fill(this.middle, answerParts(this.card));
    this.middle.scrollTop = 0;
    this.drawMarks();
    this.onChange();
  }

  /** To the next answer that waits. */
  goOn() {
    const { cards, index } = this;
    const later = cards.map((_, step) => (index + 1 + step) % cards.length).slice(0, -1);
    const next = later.find((place) => isWaiting(cards[place]));
    if (next !== undefined) this.show(next);
    else if (!isWaiting(this.card)) this.onEnd?.();
  }

  // Changing the mark

  give(change) {
    Object.assign(this.card.answer.given, change);
    save(this.card);
    this.drawTotal();
    this.onChange();
  }

  tick(items) {
    const { question, answer } = this.card;
    const ticks = { ...answer.ticked, ...items };
    const sum = question.items.reduce((total, item) => total + (ticks[item.id] ? item.points : 0), 0);
    this.set({ items, points: Math.min(question.maximum, Math.max(0, sum)) });
  }

  set(change) {
    this.give(change);
    this.drawMarks();
  }

  toggle(item) {
    this.tick({ ...this.card.answer.given.items, [item.id]: !ticksOf(this.card)[item.id] });
  }

  /** All or none of what the grader left to the teacher. */
  decide(isRight) {
    const { question, answer } = this.card;
    const open = question.items.filter((item) => !(item.id in answer.ticked));
    if (question.items.length)
      this.tick(Object.fromEntries(open.map((item) => [item.id, isRight && item.points > 0])));
    else this.set({ items: null, points: isRight ? question.maximum : 0 });
    this.goOn();
  }

  /** The grader's proposal, or the mark of an equal answer that came earlier. */
  get proposal() {
    const { question, answer } = this.card;
    if (answer.given.points !== null) return null;
    const twin = this.cards.find(
      (other) =>
        other.question === question && other.answer.key === answer.key && other.answer.given.points !== null,
    );
    if (twin && isWaiting(this.card))
      return { points: twin.answer.given.points, items: twin.answer.given.items, isTwin: true };
    return answer.proposed === null ? null : { points: answer.proposed, items: null };
  }

  accept() {
    if (!this.proposal) return;
    const { points, items } = this.proposal;
    this.set({ points, items });
    this.goOn();
  }

  press(event) {
    const isTyping = event.target.closest("input, textarea, select, dialog");
    const isOnAControl = event.key === "Enter" && event.target.closest("button, a, summary");
    if (isTyping || isOnAControl || event.ctrlKey || event.metaKey || event.altKey) return;
    // By its place, since a French keyboard needs Shift for its digits.
    const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
    const { items } = this.card.question;
    const moves = { arrowleft: () => this.show(this.index - 1), arrowright: () => this.show(this.index + 1) };
    const actions = {
      enter: () => this.goOn(),
      t: () => this.decide(true),
      r: () => this.decide(false),
      a: () => this.accept(),
      c: () => this.comment.focus(),
      p: () => this.points.select(),
      delete: () => this.set({ points: null, items: null }),
    };
    let action = moves[event.key.toLowerCase()] ?? actions[event.key.toLowerCase()];
    if (digit && items.length) action = items[digit - 1] && (() => this.toggle(items[digit - 1]));
    else if (digit) action = () => this.startTyping(digit);
    if (!action) return;
    event.preventDefault();
    // A key that is held down must not mark the whole class.
    if (!event.repeat || event.key.toLowerCase() in moves) action();
  }

  startTyping(digit) {
    this.points.focus();
    this.points.value = digit;
    this.points.oninput();
  }

  // The scale, the points and the comment

  drawMarks() {
    const { question, answer } = this.card;
    const { proposal } = this;
    this.total = h("div", { id: "total" });
    this.suggestions = h("div", { class: "suggestions" });
    this.points = this.pointsField();
    this.comment = this.commentField();
    const proposed = proposal?.isTwin ? "desk.mark.as-twin" : "desk.mark.accept";
    fill(
      this.right,
      h(
        "div",
        { class: "row" },
        this.total,
        !question.is_code && button(say("desk.scale.edit"), () => editScale(question), { class: "plain" }),
      ),
      h(
        "div",
        { class: "items" },
        question.items.map((item, place) => this.itemButton(item, place)),
      ),
      proposal &&
        button([key("A"), say(proposed, { count: proposal.points })], () => this.accept(), { class: "main" }),
      h(
        "div",
        { class: "row" },
        button([key("T"), say("desk.mark.all")], () => this.decide(true), {
          title: say("desk.mark.all.help"),
        }),
        button([key("R"), say("desk.mark.none")], () => this.decide(false), {
          title: say("desk.mark.none.help"),
        }),
        h("label", { class: "row" }, key("P"), this.points),
      ),
      h(
        "div",
        { class: "row last" },
        button(say("desk.mark.clear"), () => this.set({ points: null, items: null }), { class: "plain" }),
        button([key(say("desk.key.enter")), say("desk.mark.next")], () => this.goOn()),
      ),
    );
    const title = h(
      "span",
      { class: "row" },
      key("C"),
      say("desk.mark.comment", { count: answer.students.length }),
    );
    fill(this.below, h("label", {}, title, this.comment), this.suggestions);
    this.drawTotal();
    this.drawSuggestions();
  }

  drawTotal() {
    const { question, answer } = this.card;
    const points = pointsOf(this.card);
    let origin = say("desk.mark.yours");
    if (answer.given.points === null)
      origin = say(points === null ? "desk.mark.waiting" : "desk.mark.automatic");
    const extra = answer.given.extra_credit ? ` + ${number(answer.given.extra_credit)}` : "";
    const mark = `${points === null ? "…" : number(points)} / ${number(question.maximum)}${extra}`;
    fill(
      this.total,
      h("b", {}, mark),
      " ",
      h("span", { class: points === null ? "tag waiting" : "soft" }, origin),
    );
    // Points that were typed in stand for no item.
    const isTyped = answer.given.points !== null && answer.given.items === null;
    this.right.querySelector(".items").classList.toggle("unused", isTyped);
  }

  itemButton(item, place) {
    const verdict = this.card.answer.ticked[item.id];
    const judged =
      verdict !== undefined && say(verdict ? "desk.mark.judged-right" : "desk.mark.judged-wrong");
    const content = [
      place < 9 && key(String(place + 1)),
      h("span", { class: "text" }, h("span", { html: item.html }), judged && [" ", h("small", {}, judged)]),
      h("b", {}, number(item.points)),
    ];
    return button(content, () => this.toggle(item), {
      class: "item",
      "aria-pressed": String(Boolean(ticksOf(this.card)[item.id])),
    });
  }

  pointsField() {
    const { question, answer } = this.card;
    const { points, items } = answer.given;
    const range = say("desk.error.number", { lowest: 0, highest: question.maximum });
    const field = h("input", {
      id: "points",
      inputmode: "decimal",
      autocomplete: "off",
      "aria-label": say("desk.mark.points"),
      placeholder: say("desk.mark.points"),
      value: points === null || items ? "" : number(points),
      oninput: () => {
        const text = field.value.trim();
        const typed = text ? parsePoints(text, question.maximum) : null;
        field.setCustomValidity(Number.isNaN(typed) ? range : "");
        // The 2 of a mistyped 25 must not stay as the mark.
        this.give(Number.isNaN(typed) ? { points, items } : { points: typed, items: null });
      },
      onkeydown: (event) => {
        if (event.key === "Escape") this.drawMarks();
        if (event.key === "Enter" && field.reportValidity()) {
          this.drawMarks();
          this.goOn();
        }
      },
    });
    return field;
  }

  commentField() {
    const field = h("textarea", {
      id: "comment",
      rows: 2,
      value: this.card.answer.given.comment,
      oninput: () => {
        this.give({ comment: field.value });
        this.drawSuggestions();
      },
      onkeydown: (event) => {
        if (event.key === "Escape" || (event.key === "Enter" && !event.shiftKey)) {
          event.preventDefault();
          field.blur();
        }
      },
    });
    return field;
  }

  /** The comments given for this question that hold what is being typed, the commonest first. */
  drawSuggestions() {
    const typed = this.comment.value.trim().toLowerCase();
    const uses = new Map();
    for (const { question, answer } of this.cards) {
      const comment = answer.given.comment.trim();
      const fits = comment.toLowerCase().includes(typed) && comment.toLowerCase() !== typed;
      if (question === this.card.question && fits) uses.set(comment, (uses.get(comment) ?? 0) + 1);
    }
    const commonest = [...uses.keys()].sort((a, b) => uses.get(b) - uses.get(a)).slice(0, MOST_COMMENTS);
    fill(
      this.suggestions,
      commonest.map((comment) => button(comment, () => this.set({ comment }), { title: comment })),
    );
  }
}

function reference({ question, answer }) {
  const parts = [
    [say("desk.statement"), question.statement_html],
    [say("desk.model"), question.model_html],
  ].filter(([, html]) => html);
  if (!question.is_code || !(answer.report_html || answer.notes.length)) {
    return parts.map(([title, html]) => pane("prose", h("h3", {}, title), h("div", { html })));
  }
  return pane(
    "prose",
    parts.map(([title, html]) => h("details", {}, h("summary", {}, title), h("div", { html }))),
    h("h3", {}, say("desk.report")),
    answer.notes.map((note) => h("p", {}, note)),
    h("div", { html: answer.report_html }),
  );
}

function answerParts({ answer }) {
  const nothing = say(answer.is_readable ? "desk.answer.blank" : "desk.answer.unreadable");
  return [
    h("h3", {}, say("desk.answer")),
    answer.flag && h("p", { class: "note" }, answer.flag),
    answer.texts.map(({ text, is_code }) => h("pre", { class: is_code ? "code" : "typed" }, text)),
    answer.pictures.map((src) => h("img", { src, alt: say("desk.answer.picture") })),
    !answer.texts.length && h("p", { class: "soft" }, nothing),
    answer.asides.map(({ points, comment, answer: text }) =>
      h(
        "details",
        {},
        h(
          "summary",
          {},
          points === null ? say("desk.aside.comment") : say("desk.aside.mark", { count: points }),
        ),
        text && h("pre", { class: "typed" }, text),
        comment && h("blockquote", {}, comment),
      ),
    ),
  ];
}

function editScale(question) {
  const lines = [...question.items, { text: "", is_added: true }].map((item) => ({
    id: item.id,
    text: h("input", {
      value: item.text,
      readonly: !item.is_added,
      placeholder: say("desk.scale.add"),
      "aria-label": say("desk.scale.item"),
    }),
    points: h("input", {
      value: item.id ? number(item.points) : "",
      class: "short",
      "aria-label": say("desk.mark.points"),
    }),
  }));
  const fields = [
    h("p", { class: "soft" }, say("desk.scale.help", { count: question.maximum })),
    lines.map(({ text, points }) => h("div", { class: "row" }, text, points)),
  ];
  ask(say("desk.scale.title"), fields, say("desk.scale.apply"), async () => {
    await allSaved();
    await post("scale", {
      question: question.id,
      before: Object.fromEntries(question.items.map(({ id, points }) => [id, points])),
      items: lines.map(({ id, text, points }) => ({ id, text: text.value, points: points.value })),
    });
    redraw();
  });
}
