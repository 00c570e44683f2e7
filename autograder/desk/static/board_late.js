// The dialog in which the teacher compares late work with the copy, then accepts it or refuses it.

import { openForm } from "./dialogs.js";
import { button, h, help } from "./elements.js";
import { moment } from "./link_polling.js";
import { get, post } from "./server.js";
import { say } from "./words.js";

export async function judgeLateWork({ id, name, late }, refresh) {
  const { changes } = await get("late_work", { student: id });
  const decide = (isAccepted) => post("judge_late", { student: id, is_accepted: isAccepted, came_at: late.time }).finally(refresh);
  const pair = (texts) => h("div", { class: "pair" }, texts.map((text) => h("pre", { class: "code" }, text || "–")));
  const headings = h("div", { class: "pair" }, h("h3", {}, say("desk.board.late.before")), h("h3", {}, say("desk.board.late.after")));
  const refuse = button(say("desk.board.late.refuse"), () => decide(false).finally(() => dialog.close()), { id: "refuse-late" });
  const dialog = openForm({
    title: say("desk.board.late.title", { name, time: moment(late.time) }),
    fields: [
      late.is_stale && h("p", { class: "note error" }, say("desk.board.late.stale")),
      help(say("desk.board.late.help")),
      h("div", { class: "preview", tabindex: 0 }, headings, changes.map(pair)),
    ],
    action: say("desk.board.late.accept"),
    submit: () => decide(true),
    isRisky: true,
  });
  dialog.classList.add("live-answer");
  dialog.querySelector(".main").before(refuse);
}
