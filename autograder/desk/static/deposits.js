// Sends dropped files to be graded, one after another, and tells what came of each.
//
// The work goes on when the teacher leaves the screen, so its outcome is kept here until they have seen it.

import { place, redraw, scope } from "./address.js";
import { button, fill, h, plainButton, row } from "./elements.js";
import { announceChange, get, startDeposit } from "./server.js";
import { undo } from "./undo.js";
import { say } from "./words.js";

const POLL_MS = 300;
// Set in the browser from the start of a deposit to its end, in case the page is closed in between.
const AWAITED_KEY = "desk-awaits-deposit";

// For each class and stage, `{ element, isOver }`: the progress or the outcome that is still to be shown.
const outcomes = new Map();
const keyOf = (where) => JSON.stringify([where.class, where.stage]);

const isWorksheet = (file) => /\.(csv|xlsx?|ods)$/i.test(file.name);

/** The element that tells of this stage's deposit. Once a finished outcome has been shown, it is forgotten. */
export function takeOutcome() {
  const key = keyOf(scope());
  const outcome = outcomes.get(key);
  if (outcome?.isOver) outcomes.delete(key);
  return outcome?.element;
}

/** Grade dropped files. `student` names the author of the first one. */
export function gradeFiles(files, student) {
  // A worksheet goes last, since its rows are matched with the copies.
  const ordered = [...files].sort((a, b) => isWorksheet(a) - isWorksheet(b));
  const jobs = ordered.map((file, index) => ({
    file,
    query: { name: file.name, student: index ? "" : student },
  }));
  return new Batch().run(jobs);
}

/** Grade what the class already has: every copy that counts, or the query's `version` or `student`. */
export const gradeStored = (query = {}) => new Batch().run([{ query }]);

/** Follow a deposit of this stage that began before the page was loaded, unless its end was already seen. */
export async function followEarlierDeposit() {
  const last = await get("deposit");
  const isOurs = last.class_name === place().class && last.stage === place().stage;
  const isAwaited = !last.is_over || localStorage.getItem(AWAITED_KEY);
  if (isOurs && isAwaited && !outcomes.has(keyOf(scope()))) new Batch().follow();
}

/** Wait for the deposit under way, and give its last state. `onProgress` receives each state before that. */
export async function endOfDeposit(onProgress) {
  for (;;) {
    const state = await get("deposit");
    // A server that was started again knows of no deposit.
    if (!("is_over" in state)) throw new Error(say("desk.drop.interrupted"));
    if (state.is_over) return state;
    onProgress?.(state);
    await new Promise((resume) => setTimeout(resume, POLL_MS));
  }
}

/** The jobs of one drop. A job is `{ query, file }`, and has no file when it grades what is already stored. */
class Batch {
  constructor() {
    this.where = scope();
    this.element = h("div");
    // One line for each job that went through.
    this.lines = [];
  }

  async run(jobs) {
    this.begin();
    for (const [index, job] of jobs.entries()) {
      this.drawProgress({});
      const state = await this.send(job);
      const rest = jobs.slice(index + 1);
      if (state.question) return this.end(this.questionBox(job, state.question, rest), { isOver: false });
      if (state.has_failed) return this.end(this.failureBox(job, state.told, rest));
      this.lines.push(successLine(state));
    }
    return this.end();
  }

  async follow() {
    this.begin();
    const state = await this.waitForEnd().catch(failure);
    if (state.question)
      return this.end(h("p", { class: "note" }, state.question, " ", say("desk.drop.again")));
    return this.end(
      state.has_failed ? h("p", { class: "note error" }, state.told.join(" ")) : successLine(state),
    );
  }

  async send({ query, file }) {
    try {
      await startDeposit({ ...this.where, ...query }, file);
      return await this.waitForEnd();
    } catch (error) {
      return failure(error);
    }
  }

  waitForEnd() {
    return endOfDeposit((state) => this.drawProgress(state));
  }

  begin() {
    localStorage.setItem(AWAITED_KEY, "yes");
    outcomes.set(keyOf(this.where), { element: this.element, isOver: false });
    this.drawProgress({});
    if (this.isOnShow()) document.getElementById("outcome")?.replaceChildren(this.element);
  }

  /** Show the lines and `lastBox`. A question is not over: it stays until the teacher answers it. */
  end(lastBox, { isOver = true } = {}) {
    localStorage.removeItem(AWAITED_KEY);
    outcomes.set(keyOf(this.where), { element: this.element, isOver });
    fill(this.element, this.lines, lastBox);
    announceChange();
    if (this.isOnShow()) redraw();
  }

  isOnShow() {
    return place().view === "stage" && keyOf(scope()) === keyOf(this.where);
  }

  drawProgress({ done = 0, total = 0 }) {
    const sentence = total ? say("desk.drop.progress", { done, total }) : say("desk.drop.reading");
    fill(this.element, this.lines, row(h("progress", done ? { max: total, value: done } : {}), sentence));
  }

  questionBox(job, question, rest) {
    const confirmedJob = { ...job, query: { ...job.query, confirmed: 1 } };
    const decline = () => {
      this.lines.push(h("p", { class: "note" }, fileName(job), say("desk.drop.declined")));
      this.run(rest);
    };
    return h(
      "div",
      { class: "note", id: "deposit-question" },
      h("p", {}, fileName(job), question),
      row(
        button(say("desk.drop.decline"), decline, { class: "main" }),
        button(say("desk.drop.confirm"), () => this.run([confirmedJob, ...rest])),
      ),
    );
  }

  failureBox(job, told, rest) {
    // The teacher may have been asked to name the student.
    const retry = () => {
      const student = takeTypedStudent() || job.query.student;
      this.run([job.file ? { ...job, query: { ...job.query, student } } : job, ...rest]);
    };
    const skip =
      rest.length > 0 && button(say("desk.drop.skip", { count: rest.length }), () => this.run(rest));
    return h(
      "p",
      { class: "note error" },
      fileName(job),
      told.join(" "),
      " ",
      button(say("desk.retry"), retry),
      " ",
      skip,
    );
  }
}

/** Read and empty the box that names the student of a lone copy: a name serves for one file. */
export function takeTypedStudent() {
  const box = document.getElementById("student");
  const name = box.value.trim();
  box.value = "";
  return name;
}

const failure = (error) => ({ has_failed: true, told: [error.message] });

const fileName = ({ file }) => file && [h("b", {}, file.name), " — "];

function successLine({ told, entry }) {
  const undoButton = entry != null && plainButton(say("desk.undo"), () => undo(entry));
  return h("p", { class: "note done" }, h("span", {}, told.join(" ")), " ", undoButton);
}
