// Tells the screens about a stage's copies that the class link has more on the way, so that none passes for complete.

import { redraw } from "./address.js";
import { button, h } from "./elements.js";
import { following } from "./link_polling.js";
import { say } from "./words.js";

export const SCREENS_OF_COPIES = ["stage", "question", "looks", "downloads"];

/** A notice that follows the link, or null for a stage that was never on it. Call it before the screen reads the record. */
export async function backlogNotice(signal) {
  const follow = await following("backlog", signal, ({ uses_link }) => uses_link);
  const filedAtFirst = follow.data.filed;
  function draw({ is_collecting, unfiled, filed }) {
    if (is_collecting || unfiled > 0) return h("p", { class: "note" }, say("desk.link.backlog"), " ", h("progress", {}));
    return filed > filedAtFirst && h("p", { class: "note" }, say("desk.link.backlog.arrived"), " ", button(say("desk.link.backlog.show"), redraw));
  }
  return follow.data.uses_link ? follow.part("div", (backlog) => backlog, draw, { id: "backlog", role: "status" }) : null;
}
