// Gives the student their work as a file: all of it in a zip, or one assignment to hand in.
import { bytesOf } from "./files.js";
import { nameOnSubject, studentName, withName } from "./student-name.js";
import { zip } from "./zip.js";

/**
 * The file of the zip that describes the others: their names (`files`), by which the grader knows that they are one
 * student's, and what `record.js` remembers of them (`kept` and `byHand`).
 */
export const INDEX = "autograder-site.json";
/** Added in the zip to the name of a version that was set aside or is out of date, so that the grader does not choose it. */
export const KEPT_SUFFIX = ".bak";

/** Download a zip of all the work. Returns the student's name that it bears, or "". `current` is the file in front. */
export async function downloadAll(site, current) {
  const { folder, saving, work, say } = site;
  const files = await saving.latestFiles();
  const paths = work.pathsIn(files);
  const members = [];
  const index = { files: [], kept: {}, byHand: paths.filter((path) => work.isByHand(path, files.get(path))) };
  for (const path of paths) {
    const model = files.get(path);
    const kept = folder.keptAs(path, model);
    if (kept) index.kept[path] = kept;
    const name = kept || work.isStaleCopy(path, files) ? path + KEPT_SUFFIX : path;
    index.files.push(name);
    members.push({ name, bytes: bytesOf(model), date: new Date(model.last_modified ?? Date.now()) });
  }
  members.push({ name: INDEX, bytes: bytesOf({ format: "json", content: index }), date: new Date() });
  const student = studentName(site, files, current);
  offer(zip(members), withName(student, say("site.all-work-file", { time: timeForAName(new Date()) })));
  work.markDownloaded(paths.map((path) => files.get(path)));
  return student;
}

/** Download one assignment. Returns the student's name that it bears, or "". */
export async function downloadOne(site, path) {
  const files = await site.saving.latestFiles();
  const [model, student] = [files.get(path), studentName(site, files, path)];
  const file = path.split("/").at(-1);
  const given = nameOnSubject(file, model);
  offer(bytesOf(model), given ? file : withName(student, file));
  site.work.markDownloaded([model]);
  return given || student;
}

/**
 * The local time as in 202701021405, so that the student's latest download sorts last. The grader takes a name such as
 * "homework" with digits alone for nobody's, and any other for a student's.
 */
function timeForAName(date) {
  const parts = [date.getMonth() + 1, date.getDate(), date.getHours(), date.getMinutes()];
  return date.getFullYear() + parts.map((part) => String(part).padStart(2, "0")).join("");
}

function offer(content, name) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}
