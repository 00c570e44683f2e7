// The student's way through the course: each lesson and assignment is a step, and one of them is the next thing to do.
import { isNotebook } from "./files.js";
import { assignmentProgress, hasRun, lessonProgress } from "./progress.js";

/**
 * The steps of one stage of the outline, as { kind, path, title, stage, progress, isBegun, savedAt }.
 * `kind` is "lesson", "assignment", "test", or "copy" for the student's work on an assignment that is no longer open.
 */
export function stepsOf(site, stage, files) {
  const pages = stage.lessons.map((lesson) => ({ ...lesson, kind: "lesson" }));
  if (stage.assignment) pages.push({ ...stage.assignment, kind: stage.is_test ? "test" : "assignment" });
  else if (files.has(stage.copy_path)) pages.push({ path: stage.copy_path, title: site.titleOf(stage.copy_path), kind: "copy" });
  return pages.map((page) => {
    const model = files.get(page.path);
    const isBegun = isNotebook(model) && (model.content.cells.some(hasRun) || !site.editions.isUntouched(model));
    const progress = (page.kind === "lesson" ? lessonProgress : assignmentProgress)(page.path, files);
    // A file with a draft that is not saved yet has no date.
    return { ...page, stage, progress, isBegun, savedAt: Date.parse(model?.last_modified) || Infinity };
  });
}

/**
 * What to do next, as { step, action }, or null if nothing is left. `action` is "start", "continue" or "hand-in".
 * An open test comes first. Then the student goes on from where they last worked, and at the end back to what they skipped.
 */
export function nextThing(site, allSteps, files) {
  const toDo = (step) => ({ step, action: step.isBegun ? "continue" : "start" });
  const isHandedIn = (step) => step.kind !== "lesson" && site.link?.isHandedIn(step.stage.id);
  const test = allSteps.find((step) => step.kind === "test" && step.stage.state === "open" && !isHandedIn(step));
  if (test) return toDo(test);

  const open = allSteps.filter(({ stage, kind }) => stage.state === "open" && kind !== "test");
  const hasMainWay = open.some(({ stage }) => !stage.is_extra);
  const steps = open.filter((step) => step.isBegun || !step.stage.is_extra || !hasMainWay);
  const begun = steps.filter(({ isBegun }) => isBegun);
  const last = begun.reduce((latest, step) => (step.savedAt >= latest.savedAt ? step : latest), begun[0]);
  if (last?.kind === "assignment" && last.progress.isDone) {
    const isWaiting = site.link ? isHandedIn(last) === false : site.work.notDownloaded(files).includes(last.path);
    if (isWaiting) return { step: last, action: "hand-in" };
  }

  // A student who has begun an assignment is past its lessons, even if they ran none of their cells.
  const isPassed = (step) => step.kind === "lesson" && begun.some(({ kind, stage }) => kind === "assignment" && stage === step.stage);
  const from = Math.max(steps.indexOf(last), 0);
  const inTurn = [...steps.slice(from), ...steps.slice(0, from)];
  const next = inTurn.find((step) => !step.progress.isDone && !isPassed(step) && !isHandedIn(step));
  return next ? toDo(next) : null;
}
