// The dialog that a cell of the board opens: a student's answer as they saved it, at its faulty line.

import { button, fill, h, help } from "./elements.js";
import { codeListing } from "./listing.js";
import { get, post } from "./server.js";
import { say } from "./words.js";

const POLL_MS = 500;

const drawn = (listing) => (listing.is_code ? codeListing(listing) : h("pre", { class: "typed" }, listing.text));

/** `progress` is the board's cell. The answer shows at once, and its faulty lines when the link has found them. */
export async function showAnswer(student, question, progress) {
  const [holder, state] = [h("div", { class: "preview", tabindex: 0 }), h("div", { role: "status", id: "search" })];
  const dialog = h(
    "dialog",
    { class: "live-answer", onclose: () => dialog.remove() },
    h("h2", {}, `${student.name} · ${question.title}`),
    progress.topic && h("p", { class: "note" }, h("b", {}, progress.topic), " · ", progress.hint),
    holder,
    state,
    h("div", { class: "row end" }, button(say("desk.close"), () => dialog.close(), { autofocus: true })),
  );
  const asked = { student: student.id, question: question.id };
  let { listings } = await get("live_answer", asked);
  fill(holder, listings.map(drawn));
  // A double click must not open two.
  if (document.querySelector("dialog.live-answer")) return;
  document.body.append(dialog);
  dialog.showModal();
  if (!progress.topic || !listings.some(({ is_code }) => is_code)) return;

  let { is_searching } = await post("find_live_faults", asked);
  if (!is_searching) return fill(state, help(say("desk.board.search.link-closed")));
  fill(state, help(say("desk.board.search.running"), " ", h("progress", {})));
  while (is_searching && dialog.open) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    ({ listings, is_searching } = await get("live_answer", { ...asked, with_faults: 1 }));
  }
  fill(holder, listings.map(drawn));
  const faulty = holder.querySelector(".faulty");
  fill(state, !faulty && help(say("desk.board.search.nothing")));
  faulty?.scrollIntoView({ block: "center" });
}
