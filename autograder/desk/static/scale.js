// The dialog in which the teacher changes a question's scale for their class.

import { redraw } from "./address.js";
import { confirmed, openForm } from "./dialogs.js";
import { h, help, row } from "./elements.js";
import { allSaved } from "./saving.js";
import { post } from "./server.js";
import { number, parseNumber, say } from "./words.js";

/** The fields of one item. The master's items keep their text: only their points can change. */
function itemFields(item) {
  const text = h("input", {
    value: item.text,
    readonly: !item.is_added,
    placeholder: say("desk.scale.add"),
    "aria-label": say("desk.scale.item"),
  });
  const points = h("input", {
    value: item.id ? number(item.points) : "",
    class: "short",
    "aria-label": say("desk.mark.points"),
  });
  return { id: item.id, text, points };
}

/** What a perfect answer earns: the sum of the items, but for those that take points off. */
function totalOf(lines) {
  let total = 0;
  for (const { text, points } of lines) {
    const value = parseNumber(points.value);
    if (text.value.trim() && value > 0) total += value;
  }
  return Math.round(total * 100) / 100;
}

export function editScale(question) {
  const { maximum } = question;
  const lines = [...question.items, { text: "", is_added: true }].map(itemFields);
  const runningTotal = h("p", { id: "scale-total", role: "status" });

  function drawTotal() {
    const total = totalOf(lines);
    const sentences = [say("desk.scale.total", { total, maximum })];
    if (total < maximum) sentences.push(say("desk.scale.under"));
    if (total > maximum) sentences.push(say("desk.scale.over", { maximum }));
    runningTotal.className = total === maximum ? "note done" : "note";
    runningTotal.textContent = sentences.join(" ");
  }

  async function submit() {
    const total = totalOf(lines);
    if (total > maximum) {
      const warning = say("desk.scale.over", { maximum });
      const title = say("desk.scale.total", { total, maximum });
      // Throwing keeps the scale's dialog open.
      if (!(await confirmed(title, warning, say("desk.scale.anyway")))) throw new Error("");
    }
    await allSaved();
    await post("scale", {
      question: question.id,
      before: Object.fromEntries(question.items.map(({ id, points }) => [id, points])),
      items: lines.map(({ id, text, points }) => ({ id, text: text.value, points: points.value })),
    });
    redraw();
  }

  drawTotal();
  const fields = [
    help(say("desk.scale.help", { count: maximum })),
    h(
      "div",
      { oninput: drawTotal },
      lines.map(({ text, points }) => row(text, points)),
    ),
    runningTotal,
  ];
  openForm({ title: say("desk.scale.title"), fields, action: say("desk.scale.apply"), submit });
}
