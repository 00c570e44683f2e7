// Reads a student's progress from the reports that are saved in a notebook. It computes no mark of its own.
//
// This is `saved_progress` of `show/progress.py`, for a page that has not started Python. A browser test compares the two.
import { isNotebook, sourceOf } from "./files.js";
import { md5 } from "./md5.js";

// What a saved report holds. `show/html.py`, `show/sources.py` and `forms.py` write these.
const NO_POINTS = 'data-points="unknown"';
const OUTDATED_REPORT = '<div class="autograder-report" role="status">';
const BEFORE_SOURCES = "(document.currentScript.parentElement, ";
const WARNING = "⚠️";
const POINTS = /^\d{1,6}\.\d+$/;
const WRITEFILE = /^\s*%%(?:writefile|file)[ \t]+(.*)\n?/;
const UNFINISHED_LINE = /^(#|raise NotImplementedError).*/gm;

const joined = (text) => [text ?? ""].flat().join("");
const marksOf = (cell) => cell.metadata?.nbgrader ?? {};
const outputsOf = (cell) => (Array.isArray(cell.outputs) ? cell.outputs.filter(Boolean) : []);
const codeCells = (cells) => cells.filter((cell) => cell.cell_type === "code");

/**
 * Each question of the notebook at `path`, as { state, points, maximum }. `files` is a Map of models by path.
 * A code question is "right", "wrong", "changed", "pending" or "untested", and another "written" or "unwritten".
 */
export function savedProgress(path, files) {
  const cells = isNotebook(files.get(path)) ? files.get(path).content.cells : [];
  return cells.flatMap((cell, index) => {
    const { grade, task, points: maximum } = marksOf(cell);
    if (!(grade || task) || typeof maximum !== "number" || maximum === 0) return [];
    const status = cell.cell_type === "code" ? testedStatus(cell, maximum, cells, files) : writtenStatus(cell, cells[index - 1]);
    return [{ points: null, maximum, ...status }];
  });
}

/** The totals of an assignment's questions, and whether nothing is left for the student to do in it. */
export function assignmentProgress(path, files) {
  const questions = savedProgress(path, files);
  const count = (...states) => questions.filter(({ state }) => states.includes(state)).length;
  const coded = questions.filter(({ state }) => state !== "written" && state !== "unwritten");
  const [right, written] = [count("right"), count("written")];
  return {
    coded: coded.length,
    right,
    changed: count("changed"),
    pending: count("pending"),
    points: coded.reduce((sum, { points }) => sum + (points ?? 0), 0),
    maximum: coded.reduce((sum, { maximum }) => sum + maximum, 0),
    toWrite: count("written", "unwritten"),
    written,
    share: (right + written) / (questions.length || 1),
    isDone: questions.length > 0 && right + written === questions.length,
  };
}

/** How many of a lesson's code cells have been run. A student who has run the last one has been through it. */
export function lessonProgress(path, files) {
  const all = isNotebook(files.get(path)) ? files.get(path).content.cells : [];
  const cells = codeCells(all).filter((cell) => sourceOf(cell).trim());
  const run = cells.filter(hasRun).length;
  return { cells: cells.length, run, share: run / (cells.length || 1), isDone: cells.length > 0 && hasRun(cells.at(-1)) };
}

export const hasRun = (cell) => Boolean(cell.execution_count);

function testedStatus(cell, maximum, cells, files) {
  const shown = (type) => outputsOf(cell).map(({ data }) => joined(data?.[type]));
  const reports = shown("text/html");
  if (reports.some((html) => isStale(html, cells, files))) return { state: "changed" };
  if (reports.some((html) => html.includes(NO_POINTS))) return { state: "pending" };
  const saved = shown("text/plain").findLast((text) => POINTS.test(text));
  if (saved === undefined) return { state: "untested" };
  const points = Math.min(Number(saved), maximum);
  return { state: points === maximum ? "right" : "wrong", points };
}

/** A written question's closed answers, in the code cell above it, must be filled too. */
function writtenStatus(cell, above) {
  const own = [above?.cell_type === "code" ? above : null, cell].filter((each) => each && marksOf(each).solution);
  return { state: own.some(isBlank) ? "unwritten" : "written" };
}

function isBlank(cell) {
  const outputs = outputsOf(cell);
  const hasFailed = outputs.some(({ output_type }) => output_type === "error");
  return isAsReleased(cell) || !sourceOf(cell).trim() || hasFailed || joined(outputs.at(-1)?.text).slice(-500).includes(WARNING);
}

/** Whether an answer's cell still has the checksum that nbgrader gave it, which is made of Python's wording of its fields. */
function isAsReleased(cell) {
  const { grade, grade_id, points, checksum } = marksOf(cell);
  const [isSolution, isLocked] = ["True", "False"];
  const parts = [sourceOf(cell), cell.cell_type, grade ? "True" : "False", isSolution, isLocked, grade_id];
  if (grade) parts.push(Number.isInteger(points) ? points.toFixed(1) : points);
  return md5(parts.join("")) === checksum;
}

/** Whether a saved report tested other code than the notebook's cells now hold. */
function isStale(html, cells, files) {
  if (html.startsWith(OUTDATED_REPORT)) return true;
  if (!html.includes(BEFORE_SOURCES)) return false;
  try {
    const call = html.split(BEFORE_SOURCES).at(-1);
    // The data has no "<" of its own, so the script's end is the first.
    const { sources } = JSON.parse(call.slice(0, call.lastIndexOf(");", call.indexOf("<"))));
    return !sources.every((source) => isStillHeld(source, codeCells(cells), files));
  } catch {
    // The saved output is damaged, so nothing shows which code it tested.
    return true;
  }
}

/** Whether the text that was tested is still that of its cell, or of its file if no cell wrote it. */
function isStillHeld(source, cells, files) {
  if ("cell" in source) return cells.some((cell) => filledLines(sourceOf(cell)) === filledLines(source.cell));
  const tested = filledLines(source.file ?? "");
  const writers = cells
    .map((cell) => ({ options: sourceOf(cell).match(WRITEFILE)?.[1] ?? "", body: sourceOf(cell).replace(WRITEFILE, "") }))
    .filter(({ options }) => options.includes(source.name));
  const appended = writers.filter(({ options }) => /(^|\s)(-a|--append)(\s|$)/.test(options)).map(({ body }) => body);
  if (writers.some(({ body }) => [body, [body, ...appended].join("\n")].map(filledLines).includes(tested))) return true;
  if (source.fromCell || writers.some(({ body }) => body.replace(UNFINISHED_LINE, "").trim())) return false;
  // The cell is still blank, so the student writes the program in an editor.
  return tested === filledLines(files.get(source.name)?.content ?? "");
}

function filledLines(code) {
  return code.split("\n").map((line) => line.trimEnd()).filter(Boolean).join("\n");
}
