// Lays the course's files in the student's folder, and follows the new editions that the teacher publishes.
//
// Each notebook carries its origin in its metadata: the fingerprint and the cells' digests of the edition that it was
// made from. So a file that has been downloaded and taken back still tells the student's text from the teacher's.
import { cellsOf, fingerprint, isNotebook, modelOf, sourceOf, withCells, withMetadata } from "./files.js";
import { encodePath } from "./folder.js";
import { baseOf, cellDigest, changesIn, merge } from "./merge.js";

export const originOf = (model) => model?.content?.metadata?.autograder?.origin;

function withOrigin(model, path, origin) {
  return withMetadata(model, { autograder: { ...model.content.metadata?.autograder, name: path, origin } });
}

export class Editions {
  constructor(folder, course, root) {
    Object.assign(this, { folder, course, root });
  }

  has(path) {
    return Object.hasOwn(this.course.files, path);
  }

  /** Fetch one of the course's files. By default in the last edition that any tab has seen. */
  async published(path, edition = this.folder.record.read().laid[path]?.edition ?? this.course.files[path].edition) {
    const response = await fetch(new URL(`files/${encodePath(path)}?${edition}`, this.root));
    if (!response.ok) throw new Error(`${path}: ${response.status}`);
    const model = modelOf(path, new Uint8Array(await response.arrayBuffer()));
    return isNotebook(model) ? withOrigin(model, path, { print: fingerprint(model), cells: baseOf(cellsOf(model)) }) : model;
  }

  /** Whether a file is as the teacher published it, in this edition or an earlier one. */
  isUntouched(model, { laid } = this.folder.record.read()) {
    const print = fingerprint(model);
    return print === originOf(model)?.print || Object.values(laid).some(({ prints }) => prints.includes(print));
  }

  /** Whether the student's file was made from an edition that the site has since replaced. */
  isOlder(path) {
    const laid = this.has(path) && this.folder.record.read().laid[path];
    if (!laid) return false;
    const origin = originOf(this.folder.known.get(path));
    return origin ? origin.print !== laid.prints.at(-1) : Boolean(laid.isOlder);
  }

  /** Add the files that are missing. Replace or remove a file only if nothing was typed in it. */
  async lay() {
    const { folder } = this;
    const known = await folder.files();
    const { laid } = folder.record.read();
    const due = Object.entries(this.course.files).filter(([path, { edition }]) => {
      const lacksOrigin = isNotebook(known.get(path)) && !originOf(known.get(path));
      return !known.has(path) || lacksOrigin || laid[path]?.edition !== edition;
    });
    const fetched = await Promise.allSettled(due.map(([path, { edition }]) => this.published(path, edition)));
    await folder.lock.hold(async () => {
      const laying = due.map(([path], index) => fetched[index].value && this.layFile(path, fetched[index].value));
      await Promise.all(laying);
      for (const path of Object.keys(laid).filter((path) => !this.has(path))) {
        const present = await folder.read(path);
        if (present && this.isUntouched(present)) await folder.remove(path);
      }
    });
    const failure = fetched.find(({ status }) => status === "rejected");
    if (failure) throw failure.reason;
  }

  async layFile(path, published) {
    const { folder } = this;
    const present = await folder.read(path);
    const print = fingerprint(published);
    const { prints = [], isOlder: wasOlder = false } = folder.record.read().laid[path] ?? {};
    const isFree = !present || (fingerprint(present) !== print && this.isUntouched(present));
    const isCurrent = isFree || fingerprint(present) === print;
    const isOlder = !isCurrent && (wasOlder || (prints.length > 0 && prints.at(-1) !== print));
    if (isFree) await folder.write(path, published);
    else if (isNotebook(present) && !originOf(present)) {
      const isTeachers = isOlder || prints.length === 0 ? isStatement : isLocked;
      await folder.write(path, withOrigin(present, path, guessOrigin(present, published, isTeachers, isOlder)));
    }
    const { edition } = this.course.files[path];
    folder.record.amend(({ laid }) => (laid[path] = { edition, prints: [...prints.filter((each) => each !== print), print], isOlder }));
  }

  /** A notebook that comes from outside, with an origin if it is one of the course's and has none. */
  async withKnownOrigin(path, model) {
    if (!this.has(path) || !isNotebook(model) || originOf(model)) return model;
    // With no network the file is still taken, and `lay` finds its origin at the next visit.
    const published = await this.published(path).catch(() => null);
    return published ? withOrigin(model, path, guessOrigin(model, published, isStatement, false)) : model;
  }

  /** Put the latest edition in a file's place, with the student's answers in it, and keep their version beside it. */
  async moveToLatest(path) {
    const { folder } = this;
    const published = await this.published(path);
    await folder.lock.hold(async () => {
      const present = await folder.read(path);
      const origin = originOf(present);
      if (origin) {
        const { cells, hasConflict } = merge(changesIn(cellsOf(present), origin.cells), cellsOf(published));
        if (!this.isUntouched(present)) await folder.setAside(path, present, "old-statement");
        if (hasConflict) await folder.setAside(path, published, "new-statement");
        await folder.write(path, withCells(published, cells));
      } else {
        // A data file has no answers to carry over.
        if (present) await folder.setAside(path, present, "replaced");
        await folder.write(path, published);
      }
      folder.record.amend(({ laid }) => (laid[path].isOlder = false));
    });
  }
}

const isLocked = (cell) => cell.metadata?.editable === false;

/** Whether a cell is not meant to be typed in. The course's written answers are in a block of plain text. */
function isStatement(cell) {
  const isAnswer = cell.metadata?.nbgrader?.solution || sourceOf(cell).includes("```text");
  return isLocked(cell) || (cell.cell_type === "markdown" && !isAnswer);
}

/**
 * The origin of a notebook that does not carry one. It is the published edition if the notebook has all the cells of
 * it that `isTeachers` picks. Otherwise those cells count as an earlier statement, and the others as the student's.
 */
function guessOrigin(model, published, isTeachers, isKnownOlder) {
  const own = cellsOf(model);
  const digests = new Set(own.map(cellDigest));
  const statement = cellsOf(published).filter(isTeachers);
  if (!isKnownOlder && statement.every((cell) => digests.has(cellDigest(cell)))) return originOf(published);
  const earlierStatement = own.filter((cell) => isLocked(cell) || statement.some(({ id }) => id === cell.id));
  return { print: "unknown", cells: baseOf(earlierStatement) };
}
