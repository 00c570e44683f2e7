// The screen of all that was done in a class, newest first. Each entry can be undone or redone.

import { place } from "./address.js";
import { button, fill, h, help, plainButton } from "./elements.js";
import { moveDeposit } from "./moving.js";
import { get } from "./server.js";
import { UNDO_KEYS } from "./shortcuts.js";
import { redo, undo } from "./undo.js";
import { classLabel, date, say } from "./words.js";

// The oldest entry that the teacher has asked to see. After an undo, the list is drawn down to it again.
let oldestShown = { className: null, id: null };

function entryRow(entry, course) {
  const { id, is_undone, versions } = entry;
  const canMove = versions.length > 0 && !is_undone;
  return h(
    "tr",
    { class: is_undone && "undone" },
    h("td", { class: "soft date" }, date(entry.date)),
    h(
      "td",
      {},
      h("span", { class: "text" }, entry.text),
      is_undone && [" ", h("span", { class: "tag" }, say("desk.history.undone"))],
    ),
    h(
      "td",
      { class: "actions" },
      canMove &&
        plainButton(say("desk.history.move", { count: versions.length }), () => moveDeposit(entry, course)),
      is_undone ? button(say("desk.redo"), () => redo(id)) : button(say("desk.undo"), () => undo(id)),
    ),
  );
}

export async function historyScreen(_signal, course) {
  const className = place().class;
  const rows = h("tbody");
  const footer = h("p");
  let oldest = null;
  let hasMore = true;

  async function addPage() {
    const page = await get("history", oldest === null ? {} : { before: oldest });
    rows.append(...page.entries.map((entry) => entryRow(entry, course)));
    oldest = page.entries.at(-1)?.id ?? oldest;
    hasMore = page.has_more;
    fill(footer, hasMore && button(say("desk.history.more"), showMore));
  }

  async function showMore(event) {
    event.target.disabled = true;
    await addPage().finally(() => (event.target.disabled = false));
    oldestShown = { className, id: oldest };
  }

  await addPage();
  while (hasMore && oldestShown.className === className && oldest > oldestShown.id) await addPage();
  return h(
    "section",
    { id: "history" },
    h("h2", {}, say("desk.history.title", { name: classLabel(className) })),
    oldest === null ? h("p", { class: "empty" }, say("desk.history.empty")) : help(say("desk.history.help", { keys: UNDO_KEYS })),
    h("table", {}, rows),
    footer,
  );
}
