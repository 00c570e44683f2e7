// The box in which the teacher writes a comment, with the question's earlier comments to choose from.

import { button, fill, h, spacer } from "./elements.js";
import { endDraft } from "./saving.js";
import { shortcutLabel } from "./shortcuts.js";
import { say } from "./words.js";

const MOST_SUGGESTIONS = 5;

export class CommentBox {
  /** Suggestions come from `cards`. `onType` receives the text after each key, and `onEnd` goes on. */
  constructor(cards, { onType, onEnd }) {
    Object.assign(this, { cards, onType });
    this.title = h("span");
    this.suggestions = h("div", { class: "suggestions" });
    this.box = h("textarea", {
      id: "comment",
      rows: 3,
      oninput: () => this.read(),
      onblur: endDraft,
      onkeydown: (event) => {
        if (event.key === "Escape") this.box.blur();
        // Many other sites end a message with these keys.
        if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
          event.preventDefault();
          event.stopPropagation();
          if (!event.repeat) onEnd();
        }
      },
    });
    const next = button([shortcutLabel(say("desk.key.enter")), say("desk.mark.next")], onEnd, {
      id: "next",
      "data-repeatable": true,
    });
    this.element = h(
      "div",
      { class: "pane remark" },
      h("label", {}, h("span", { class: "row" }, shortcutLabel("C"), this.title), this.box),
      h(
        "div",
        { class: "row" },
        h("span", { class: "soft keys" }, say("desk.mark.comment.keys")),
        spacer(),
        next,
      ),
      this.suggestions,
    );
  }

  show(card) {
    this.card = card;
    this.title.textContent = say("desk.mark.comment", { count: card.answer.students.length });
    this.box.value = card.answer.given.comment;
    this.drawSuggestions();
  }

  /** Put the cursor at the end of the comment. */
  open() {
    this.box.focus();
    this.box.setSelectionRange(this.box.value.length, this.box.value.length);
  }

  /** Add text on a new line of the comment, and leave the cursor after it. */
  append(text) {
    this.replace([this.box.value.trimEnd(), text].filter(Boolean).join("\n"));
    this.open();
  }

  replace(text) {
    this.box.value = text;
    this.read();
    endDraft();
  }

  read() {
    this.onType(this.box.value);
    this.drawSuggestions();
  }

  /** Offer this question's other comments that contain what is being typed, the commonest first. */
  drawSuggestions() {
    const typed = this.box.value.trim().toLowerCase();
    const uses = new Map();
    for (const { question, answer } of this.cards) {
      const comment = answer.given.comment.trim();
      const fits = comment.toLowerCase().includes(typed) && comment.toLowerCase() !== typed;
      if (question === this.card.question && fits) uses.set(comment, (uses.get(comment) ?? 0) + 1);
    }
    const commonest = [...uses.keys()].sort((a, b) => uses.get(b) - uses.get(a)).slice(0, MOST_SUGGESTIONS);
    fill(
      this.suggestions,
      commonest.map((comment) => button(comment, () => this.replace(comment), { title: comment })),
    );
  }
}
