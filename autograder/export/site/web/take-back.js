// Puts files that the student chose back in their folder: a zip of all their work, notebooks, or data.
import { INDEX, KEPT_SUFFIX } from "./download.js";
import { isNotebook, modelOf } from "./files.js";
import { LABELS } from "./folder.js";
import { SEPARATOR } from "./student-name.js";
import { startsAsZip, unzip } from "./zip.js";

const MOST_MEGABYTES = 100;
// What a browser adds to the name of a second download, as in "data (1).csv".
const COPY_NUMBER = / ?\(\d+\)(?=(\.\w+)*$)/;
// These are zips too, but not of a folder.
const OFFICE_FILE = /\.(xlsx|docx|pptx|ods|odt|odp|npz)$/i;

/** An error whose message is a sentence for the student. */
export class Refusal extends Error {}

/** Take back these File objects, and return the paths that they got. If one cannot be read, nothing changes. */
export async function takeBack(site, chosen) {
  const { folder, saving, work, editions } = site;
  const incoming = [];
  const isUnzipped = chosen.some(({ name }) => name === INDEX);
  for (const file of chosen) incoming.push(...(await unpack(site, file, isUnzipped)));
  const index = indexIn(incoming);
  const files = incoming.filter(({ path }) => path !== INDEX);
  if (files.length === 0) throw new Refusal(site.say("site.no-work-in", { file: chosen[0].name }));
  for (const file of files) {
    // Scripts saved among a notebook's outputs must not run as it opens.
    if (isNotebook(file.model)) file.model.content.cells.forEach((cell) => delete cell.metadata?.trusted);
    file.model = await editions.withKnownOrigin(file.path, file.model);
  }

  await saving.saveAll();
  if (saving.hasFailed) throw new Refusal(site.say("site.not-saved"));
  for (const { path } of files) await saving.close(path);
  await saving.drafts.saveOthers();
  await folder.lock.hold(async () => {
    // Versions that were set aside go first, so that those which are set aside now take other names.
    for (const { path, model } of files) if (index.kept[path]) await restoreKept(folder, index.kept[path], model);
    for (const { path, model, isLoneData } of files.filter(({ path }) => !index.kept[path])) {
      await work.makeRoom(path, model, work.isOutdated(model, await folder.read(path)) ? "newer" : "replaced");
      await folder.write(path, model);
      if (index.byHand.includes(path) || (isLoneData && !work.isCopyOfACell(path, folder.known))) folder.noteByHand(path);
    }
  });
  // Data that comes alone is in no zip yet, and the project is handed in as a zip.
  work.markDownloaded(files.filter(({ isLoneData }) => !isLoneData).map(({ model }) => model));
  return files.map(({ path }) => path).filter((path) => !index.kept[path]);
}

/**
 * The { path, model } that a chosen file holds. Its content tells what it is, since students rename files.
 * But if it comes with the rest of an unzipped download (`isUnzipped`), it keeps its name, as it would in the zip.
 */
async function unpack(site, file, isUnzipped) {
  const { say } = site;
  if (file.size > MOST_MEGABYTES * 2 ** 20) throw new Refusal(say("site.too-large", { file: file.name, megabytes: MOST_MEGABYTES }));
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (isUnzipped) return filesOfFolder([{ name: file.name, bytes }]);
  if (/\.zip$/i.test(file.name) || (startsAsZip(bytes) && !OFFICE_FILE.test(file.name))) {
    const members = await unzip(bytes, MOST_MEGABYTES * 2 ** 20).catch(() => {
      throw new Refusal(say("site.damaged-zip", { file: file.name }));
    });
    return filesOfFolder(members);
  }
  const notebook = modelOf(".ipynb", bytes);
  if (isNotebook(notebook)) return [{ path: notebookPath(site, file.name, notebook), model: notebook }];
  if (/\.ipynb(\.\w+)?$/i.test(file.name)) throw new Refusal(say("site.not-a-notebook", { file: file.name }));
  const path = withoutKeptSuffix(file.name.normalize().replace(COPY_NUMBER, ""));
  return [{ path, model: modelOf(path, bytes), isLoneData: true }];
}

/** A notebook of the course goes back to its place whatever it is now called, unless it is a version set aside. */
function notebookPath({ editions }, name, notebook) {
  const home = notebook.content.metadata?.autograder?.name;
  if (editions.has(home) && !name.endsWith(KEPT_SUFFIX)) return home;
  const path = name.normalize().replace(COPY_NUMBER, "").replace(/(\.ipynb)?(\.\w+)?$/i, ".ipynb");
  // Another editor may have dropped the metadata. The course's name for the file then follows the student's.
  const afterName = path.split(SEPARATOR).at(-1);
  return editions.has(afterName) ? afterName : path;
}

const withoutKeptSuffix = (name) => (name.endsWith(KEPT_SUFFIX) ? name.slice(0, -KEPT_SUFFIX.length) : name);

/** The files of a zip. Safari unpacks downloads, so it may have been zipped again, with a folder around it. */
function filesOfFolder(members) {
  const isClutter = (part) => part.startsWith(".") || part === "__MACOSX";
  const split = members.map(({ name, bytes }) => ({ parts: name.normalize().split(/[/\\]/).filter((part) => part && part !== "."), bytes }));
  const files = split.filter(({ parts }) => parts.length > 0 && !parts.some(isClutter));
  while (files.length > 0 && files.every(({ parts }) => parts.length > 1 && parts[0] === files[0].parts[0])) {
    files.forEach(({ parts }) => parts.shift());
  }
  return files.map(({ parts, bytes }) => {
    const path = withoutKeptSuffix(parts.join("/"));
    return { path, model: modelOf(path, bytes) };
  });
}

/** What `downloadAll` listed beside the files. They can be taken back without it. */
function indexIn(files) {
  try {
    const { kept, byHand } = JSON.parse(files.find(({ path }) => path === INDEX).model.content);
    const usable = Object.entries(kept).filter(([, { of, reason }]) => typeof of === "string" && Object.hasOwn(LABELS, reason));
    return { kept: Object.fromEntries(usable), byHand: [...byHand] };
  } catch {
    return { kept: {}, byHand: [] };
  }
}

async function restoreKept(folder, { of, reason, saved }, model) {
  const name = await folder.setAside(of, { ...model, last_modified: saved }, reason);
  // The student was told about this version when it was first set aside.
  folder.record.amend(({ kept }) => (kept[name].isNew = false));
}
