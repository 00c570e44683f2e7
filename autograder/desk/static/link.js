// The screen of the class link: its address, what is open on it, the students' codes, and what to do without it.

import { link } from "./address.js";
import { confirmed } from "./dialogs.js";
import { button, h, help, plainButton, row, spacer } from "./elements.js";
import { download, fileButton } from "./files.js";
import { openingControls, openingState } from "./link_openings.js";
import { following, moment } from "./link_polling.js";
import { serverPanel } from "./link_server.js";
import { fileAddress, post } from "./server.js";
import { say } from "./words.js";

function stagesSection({ stages, students }, refresh) {
  const rows = stages.map((stage) =>
    h(
      "tr",
      { id: `opening-${stage.id}` },
      h("th", { scope: "row" }, stage.opening.is_shown ? link(stage.title, "board", { stage: stage.id }) : stage.title),
      h("td", {}, openingState(stage, students)),
      h("td", { class: "actions" }, openingControls(stage, students, refresh)),
    ),
  );
  return [h("h2", {}, say("desk.link.stages")), help(say("desk.link.stages.help")), h("table", {}, h("tbody", {}, rows))];
}

function codeRow(student, refresh) {
  async function renew() {
    const question = say("desk.link.renew.question", { name: student.name });
    if (!(await confirmed(say("desk.link.renew"), question, say("desk.link.renew")))) return;
    await post("renew_code", { student: student.id });
    await refresh();
  }
  const lastSeen = student.seen_at ? say("desk.link.seen", { time: moment(student.seen_at) }) : say("desk.link.never-seen");
  return h(
    "tr",
    { id: `code-${student.id}` },
    h("th", { scope: "row" }, student.name),
    h("td", {}, h("code", {}, student.code)),
    h("td", { class: "soft" }, student.is_present ? h("span", { class: "tag done" }, say("desk.link.present")) : lastSeen),
    h(
      "td",
      { class: "actions" },
      h("a", { href: fileAddress("link", "slips", student.id), target: "_blank", class: "soft" }, say("desk.link.own-slip")),
      plainButton(say("desk.link.renew"), renew),
      student.seen_at > 0 && plainButton(say("desk.link.own-work"), () => download(fileAddress("link", "work", student.id))),
    ),
  );
}

/** The codes stay folded, since this screen is often projected for its address. */
function codesSection(follow) {
  const table = follow.part("tbody", ({ students }) => students, (students) => students.map((each) => codeRow(each, follow.refresh)));
  const slips = h("a", { href: fileAddress("link", "slips"), target: "_blank", class: "button", id: "slips" }, say("desk.link.slips"));
  return h(
    "section",
    {},
    row(h("h2", {}, say("desk.link.codes")), spacer(), slips),
    help(say("desk.link.codes.help")),
    h("details", { id: "codes" }, h("summary", {}, say("desk.link.codes.show")), h("table", {}, table)),
  );
}

/** What to check if the room cannot reach this machine, and the two other ways to give the course. */
function fallbackSection({ stages, port }) {
  const homeworks = stages.filter(({ is_test }) => !is_test);
  const boxes = homeworks.map(({ id, opening }) => h("input", { type: "checkbox", value: id, checked: opening.is_shown }));
  const fileOf = (kind) => () => {
    const chosen = boxes.filter(({ checked }) => checked).map(({ value }) => value);
    if (chosen.length === 0) throw new Error(say("desk.link.fallback.no-stage"));
    return download(fileAddress("export", kind, ...chosen));
  };
  return h(
    "section",
    {},
    h(
      "details",
      { id: "fallback" },
      h("summary", {}, say("desk.link.fallback")),
      h("ol", {}, ["desk.link.fallback.try", "desk.link.fallback.own-side", "desk.link.fallback.ask"].map((id) => h("li", {}, say(id)))),
      h("blockquote", {}, say("desk.link.fallback.request", { port })),
      h("p", {}, say("desk.link.fallback.other-ways")),
      h("div", { class: "ticks" }, homeworks.map(({ title }, index) => h("label", { class: "row" }, boxes[index], title))),
      row(
        fileButton(say("desk.link.fallback.site"), fileOf("site"), { id: "download-site" }),
        fileButton(say("desk.link.fallback.capytale"), fileOf("capytale"), { id: "download-capytale" }),
      ),
      help(say("desk.link.fallback.use")),
    ),
  );
}

export async function linkScreen(signal) {
  const follow = await following("link", signal);
  if (follow.data.students.length === 0) {
    const toList = link(say("desk.tab.term"), "term");
    return [h("section", {}, h("h2", {}, say("desk.link.open")), h("p", { class: "note" }, say("desk.link.no-student"), " ", toList)), fallbackSection(follow.data)];
  }
  const aboutStages = ({ stages, students }) => ({ stages, students: students.map(({ id, name }) => ({ id, name })) });
  return [
    serverPanel(follow),
    follow.part("section", aboutStages, (data) => stagesSection(data, follow.refresh)),
    codesSection(follow),
    fallbackSection(follow.data),
  ];
}
