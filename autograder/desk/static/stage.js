// The screen of a stage's copies: the place to drop them, and the class report.

import { followEarlierDeposit, gradeFiles, gradeStored, takeOutcome, takeTypedStudent } from "./deposits.js";
import { button, dropTarget, h, plainButton, row, spacer } from "./elements.js";
import { progressSection } from "./progress.js";
import { fileAddress, get, request } from "./server.js";
import { say } from "./words.js";
import { workLeft } from "./work.js";

/** The class report. JupyterHub forbids framing any page of a server, so the frame is given its text. */
function reportFrame() {
  const href = fileAddress("report.html");
  const holder = h("div", { class: "report" });
  async function load() {
    const report = new DOMParser().parseFromString(await (await request(href)).text(), "text/html");
    for (const link of report.links) {
      link.href = new URL(link.getAttribute("href"), new URL(href, location.href));
      link.target = "_blank";
    }
    return h("iframe", {
      title: say("desk.stage.report"),
      srcdoc: `<!doctype html>${report.documentElement.outerHTML}`,
    });
  }
  load()
    .catch((error) => h("p", { class: "note error" }, error.message))
    .then((content) => holder.append(content));
  return holder;
}

/** The notice about copies that nbgrader has collected and that nobody has graded yet. */
function collectedNotice(names) {
  return h(
    "p",
    { class: "note", id: "collected" },
    say("desk.stage.collected", { count: names.length, names: names.join(", ") }),
    " ",
    button(say("desk.stage.grade-collected"), () => gradeStored(), { class: "main" }),
  );
}

function summary(stage) {
  const regrade = plainButton(say("desk.stage.regrade"), () => gradeStored(), {
    title: say("desk.stage.regrade.help"),
  });
  const print = h("a", { href: fileAddress("report.html"), target: "_blank" }, say("desk.stage.open-report"));
  return h(
    "div",
    { class: "row", id: "summary" },
    h("b", {}, say("desk.stage.copies", { count: stage.copies })),
    workLeft(stage),
    spacer(),
    stage.can_regrade && regrade,
    stage.copies > 0 && print,
  );
}

function studentField(names) {
  const box = h("input", {
    id: "student",
    list: "students",
    autocomplete: "off",
    placeholder: say("desk.drop.optional"),
  });
  const options = names.map((value) => h("option", { value }));
  return h("label", {}, say("desk.drop.whose"), box, h("datalist", { id: "students" }, options));
}

export async function stageScreen(signal) {
  const [stage] = await Promise.all([get("stage"), followEarlierDeposit()]);
  if (signal.aborted) return null;
  const onFiles = (files) => gradeFiles(files, takeTypedStudent());
  const target = dropTarget(say("desk.drop.title"), say("desk.drop.help"), onFiles, { multiple: true });
  return [
    h(
      "section",
      {},
      h("h2", {}, say("desk.go-deposit")),
      row(target, studentField(stage.students)),
      h("div", { id: "outcome", role: "status" }, takeOutcome()),
      stage.collected.length > 0 && collectedNotice(stage.collected),
      summary(stage),
    ),
    stage.copies > 0 && stage.questions.length > 0 && progressSection(stage.questions),
    stage.copies > 0 && reportFrame(),
  ];
}
