// Dropping copies, watching them being graded, and the class report.

import { button, deposit, fileAddress, fill, get, h, place, redraw, say, workLeft } from "./common.js";

const POLL_MS = 300;
const isWorksheet = (file) => file.name.toLowerCase().endsWith(".csv");

/** The last deposit, if it was for this class and this stage. */
async function lastDeposit() {
  const last = await get("deposit");
  return last.class_name === place().class && last.stage === place().stage ? last : null;
}

export async function stageScreen(signal) {
  const here = place();
  const outcome = h("div", { id: "outcome", role: "status" });
  const [summary, report] = [h("div", { class: "row", id: "summary" }), h("div", { class: "report" })];
  const names = h("datalist", { id: "students" });
  const student = h("input", {
    id: "student",
    list: "students",
    autocomplete: "off",
    placeholder: say("desk.drop.optional"),
  });

  async function drawResults() {
    const stage = await get("stage");
    const href = fileAddress("report.html");
    fill(
      names,
      stage.students.map((value) => h("option", { value })),
    );
    fill(
      summary,
      h("b", {}, say("desk.stage.copies", { count: stage.copies })),
      workLeft(stage),
      h("span", { class: "spacer" }),
      stage.can_regrade &&
        button(say("desk.stage.regrade"), regrade, { class: "plain", title: say("desk.stage.regrade.help") }),
      stage.copies > 0 && h("a", { href, target: "_blank" }, say("desk.stage.open-report")),
    );
    fill(report, stage.copies > 0 && h("iframe", { src: href, title: say("desk.stage.report") }));
  }

  function drawProgress({ done = 0, total = 0 }) {
    const sentence = total ? say("desk.drop.progress", { done, total }) : say("desk.drop.reading");
    fill(
      outcome,
      h("div", { class: "row" }, h("progress", done ? { max: total, value: done } : {}), sentence),
    );
  }

  /** Until the deposit is over. It goes on if the teacher leaves this screen. */
  async function watch() {
    for (;;) {
      const last = await get("deposit");
      if (last.is_over !== false) return { told: [], ...last };
      drawProgress(last);
      await new Promise((resume) => setTimeout(resume, POLL_MS));
    }
  }

  async function finish(told, ...failure) {
    if (signal.aborted) return place().view === "stage" && redraw();
    await drawResults();
    fill(outcome, told.length > 0 && h("p", { class: "note done" }, told.join(" ")), failure);
  }

  async function regrade() {
    await deposit({});
    await resume();
  }

  async function resume() {
    const { told, has_failed } = await watch();
    await (has_failed ? finish([], h("p", { class: "note error" }, told)) : finish(told));
  }

  /** One after another, the worksheet last, since its rows are matched with the copies. */
  async function send(files) {
    const queue = [...files].sort((a, b) => isWorksheet(a) - isWorksheet(b));
    // The name that was typed is for one file.
    let whose = student.value.trim();
    const told = [];
    student.value = "";
    for (const [index, file] of queue.entries()) {
      drawProgress({});
      const result = await deposit(
        { class: here.class, stage: here.stage, name: file.name, student: whose },
        file,
      ).then(watch, (error) => ({
        has_failed: true,
        told: [error.message],
      }));
      whose = "";
      if (result.has_failed) {
        const rest = queue.slice(index + 1);
        const again = button(say("desk.retry"), () => send([file, ...rest]));
        const skip =
          rest.length > 0 && button(say("desk.drop.skip", { count: rest.length }), () => send(rest));
        return finish(
          told,
          h("p", { class: "note error" }, h("b", {}, file.name), " — ", result.told, " ", again, " ", skip),
        );
      }
      told.push(...result.told);
    }
    return finish(told);
  }

  const picker = h("input", {
    type: "file",
    multiple: true,
    onchange: () => {
      send(picker.files);
      picker.value = "";
    },
  });
  const target = h(
    "label",
    {
      class: "target",
      ondragenter: () => target.classList.add("over"),
      ondragleave: () => target.classList.remove("over"),
      ondrop: (event) => {
        target.classList.remove("over");
        send(event.dataTransfer.files);
      },
    },
    picker,
    h("b", {}, say("desk.drop.title")),
    h("span", { class: "soft" }, say("desk.drop.help")),
  );
  const [last] = await Promise.all([lastDeposit(), drawResults()]);
  if (last) resume();
  return [
    h(
      "section",
      {},
      h("div", { class: "row" }, target, h("label", {}, say("desk.drop.whose"), student, names)),
      outcome,
      summary,
    ),
    report,
  ];
}
