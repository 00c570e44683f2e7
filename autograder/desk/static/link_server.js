// The panel that opens and closes the class link, and shows its address.

import { confirmed } from "./dialogs.js";
import { button, h, help, plainButton, row } from "./elements.js";
import { post } from "./server.js";
import { say } from "./words.js";

export const faultNotes = (faults) => faults.map((fault) => h("p", { class: "note error", role: "alert" }, fault));

/** Show the address as large as the screen, for a projector. */
export function projectAddress({ addresses, qr }) {
  const dialog = h(
    "dialog",
    { class: "projected", onclose: () => dialog.remove() },
    h("p", { class: "address" }, addresses[0]),
    h("img", { src: qr, alt: say("desk.link.qr") }),
    button(say("desk.close"), () => dialog.close()),
  );
  document.body.append(dialog);
  dialog.showModal();
}

function closedPanel({ is_starting, is_stopping }, refresh) {
  const start = (isLocal) => () => post("start_link", { is_local: isLocal }).then(refresh);
  const waitingText = is_starting ? say("desk.link.starting") : say("desk.link.stopping");
  return [
    h("h2", {}, say("desk.link.closed")),
    h("p", {}, say("desk.link.closed.help")),
    is_starting || is_stopping
      ? h("div", { class: "row", role: "status" }, waitingText, h("progress", {}))
      : row(
          button(say("desk.link.open"), start(false), { class: "main", id: "open-link" }),
          button(say("desk.link.try"), start(true), { id: "try-link" }),
        ),
  ];
}

function openPanel(server, refresh) {
  const { addresses, qr, is_local, is_preparing, present } = server;
  async function stop() {
    const question = say("desk.link.stop.question", { count: present });
    if (present > 0 && !(await confirmed(say("desk.link.stop"), question, say("desk.link.stop")))) return;
    await post("stop_link");
    await refresh();
  }
  const words = h(
    "div",
    {},
    h("h2", {}, say(is_local ? "desk.link.is-local" : "desk.link.is-open")),
    h("p", { class: "address" }, h("a", { href: addresses[0], target: "_blank", rel: "noreferrer", id: "address" }, addresses[0])),
    addresses.length > 1 && help(say("desk.link.other-addresses", { addresses: addresses.slice(1).join(", ") })),
    h("p", {}, is_local ? say("desk.link.is-local.help") : say("desk.link.is-open.help")),
    h("p", { role: "status", id: "link-state" }, is_preparing ? [say("desk.link.preparing"), " ", h("progress", {})] : say("desk.link.present-count", { count: present })),
    row(
      !is_local && button(say("desk.link.project"), () => projectAddress(server), { "data-role": "project" }),
      plainButton(say("desk.link.stop"), stop, { id: "stop-link" }),
    ),
  );
  return h("div", { class: "open-link" }, words, !is_local && h("img", { src: qr, alt: say("desk.link.qr") }));
}

/** `follow` is that of `following("link")`. */
export function serverPanel(follow) {
  const pick = ({ stages, students, ...server }) => ({ ...server, present: students.filter(({ is_present }) => is_present).length });
  const draw = (server) => [(server.is_open ? openPanel : closedPanel)(server, follow.refresh), faultNotes(server.faults)];
  return follow.part("section", pick, draw, { id: "server" });
}
