// Finds the name that the student typed at the top of an assignment, so that their downloads bear it.
//
// This reads only the name cell, or a first cell that stands for it. The grader reads more forms, in `name_line.py`.
import { isNotebook, sourceOf } from "./files.js";

export const NAME_CELL_ID = "student-name";
/** What stands between the name and the file's own. The grader splits there: see `intake/plain_folders.py`. */
export const SEPARATOR = " - ";
const LONGEST_NAME = 80;
const LABEL_WORD = "(?:(?:pr[eé]|sobre)?nom[es]?|(?:sur|first |last |full )?name)";
const NAME_LABEL = new RegExp(`(?<!\\p{L})${LABEL_WORD}(?:[ ,/-]+(?:et|and|e|completo?|de famille|${LABEL_WORD}))*(?!\\p{L}) ?:?`, "giu");
/** Another field or a class, such as "Classe : 1G3" or "1G3", and the rest of its line. */
const AFTER_THE_NAME = /(?:\S+ ?:|[ (](?:\d+\p{L}|\p{L}+\d)).*/u;

/** The name for a download: that of the notebook at `path` if it has one, else the last that the student typed. */
export function studentName({ folder, say }, files, path) {
  const counting = [...files].filter(([each, model]) => isNotebook(model) && !folder.keptAs(each, model));
  const savedAt = (model) => Date.parse(model.last_modified) || Date.now();
  const latestFirst = counting.map(([, model]) => model).sort((first, second) => savedAt(second) - savedAt(first));
  const notebooks = [files.get(path), ...latestFirst].filter(isNotebook);
  return notebooks.map((model) => nameIn(model, say("name.label"))).find(Boolean) ?? "";
}

/** The student's name that starts the file's own, if this is a subject that the teacher handed out by name. Else "". */
export function nameOnSubject(file, model) {
  const isSubject = isNotebook(model) && model.content.cells.some((cell) => sourceOf(cell).includes("autograder.use_subject("));
  return isSubject && file.includes(SEPARATOR) ? file.split(SEPARATOR)[0] : "";
}

/** A file's name after the student's, unless it starts with that already. */
export function withName(name, file) {
  return !name || file.startsWith(name + SEPARATOR) ? file : name + SEPARATOR + file;
}

/** The name in a notebook, in characters that any system takes in a file's name, or "". `label` is the name cell's. */
function nameIn({ content: { cells } }, label) {
  const nameCell = cells.find(({ id }) => id === NAME_CELL_ID);
  // A click at the very start of the cell puts the name right before the label.
  const text = sourceOf(nameCell ?? cells[0]).normalize("NFKC").replace(label, ` ${label}`);
  const lines = text.split("\n").map((line) => line.replace(/[*_#\s]+/g, " ").trim());
  // A notebook of an earlier edition has no name cell. Its first cell may be anything, so a line needs its label.
  const isLabelled = (line) => line.match(NAME_LABEL)?.[0].endsWith(":") && line.search(NAME_LABEL) === 0;
  const namesOn = (someLines) => someLines.map(nameOn).filter(Boolean);
  const labelled = namesOn(lines.filter(isLabelled)).slice(0, 2).join(" ");
  const name = labelled || (nameCell && namesOn(lines)[0]) || "";
  return [...name].slice(0, LONGEST_NAME).join("").trim();
}

function nameOn(line) {
  const text = line.replace(NAME_LABEL, " ").replace(/^[ :]+/, "").replace(AFTER_THE_NAME, "").replace(/\p{Cf}/gu, "");
  // A number in brackets tells namesakes apart. A lone hyphen would pass for the separator.
  const words = text.match(/\(\d+\)|[\p{L}\p{M}\d]+(?:['’-][\p{L}\p{M}\d]+)*/gu) ?? [];
  return words.some((word) => /\p{L}/u.test(word)) ? words.join(" ") : "";
}
