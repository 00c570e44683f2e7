// The files that one student handed in for a stage: download one, make it count, withdraw it or move it.

import { go, redraw } from "./address.js";
import { gradeStored } from "./deposits.js";
import { h, plainButton, row, spacer } from "./elements.js";
import { downloadLink } from "./files.js";
import { moveCopy } from "./moving.js";
import { allSaved } from "./saving.js";
import { post } from "./server.js";
import { date, say } from "./words.js";

async function makeCount({ id, is_graded }) {
  await allSaved();
  if (is_graded) {
    await post("choose", { version: id });
    redraw();
  } else {
    gradeStored({ version: id });
    go("stage");
  }
}

async function setWithdrawn({ id }, isWithdrawn) {
  await allSaved();
  await post("withdraw", { versions: [id], is_withdrawn: isWithdrawn });
  redraw();
}

function versionRow(version, student, course) {
  const link = version.has_files
    ? downloadLink(say("desk.copy.version", { date: date(version.date) }), ["version", version.id])
    : say("desk.copy.on-paper");
  const file = [link, h("span", { class: "soft" }, version.label)];
  if (version.is_withdrawn) {
    const putBack = plainButton(say("desk.copy.put-back"), () => setWithdrawn(version, false));
    return row(file, h("span", { class: "tag failed" }, say("desk.copy.withdrawn")), spacer(), putBack);
  }
  return row(
    file,
    version.counts && h("span", { class: "tag" }, say("desk.copy.counts")),
    spacer(),
    !version.counts && plainButton(say("desk.copy.make-count"), () => makeCount(version)),
    plainButton(say("desk.copy.move"), () => moveCopy(version.id, student, course)),
    plainButton(say("desk.copy.withdraw"), () => setWithdrawn(version, true)),
  );
}

export function versionsMenu(versions, student, course) {
  if (!versions.length) return null;
  const rows = versions.map((version) => versionRow(version, student, course));
  const title = h("summary", {}, say("desk.copy.versions", { count: versions.length }));
  return h("details", { class: "menu", id: "versions" }, title, h("div", {}, rows));
}
