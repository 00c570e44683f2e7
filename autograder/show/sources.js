// Tells whether the code that was tested, its `sources`, is still the code on screen. sources.py makes the
// sources, and defines `STALE`, the sentences to show, above this script.

/** A regular expression for the line that defines a source: a `def`, an assignment, or a `%%writefile`. */
function definition({ name, cell }) {
  const word = name.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  return new RegExp(cell ? `^\\s*def\\s+${word}(?!\\w)|^(\\w+, *)*${word}(, *\\w+)* *[:=]` : `%%writefile\\b.*${word}`, "m");
}

/** The sentence that says how the cell of a function or a variable has changed, or null if it has not. */
function functionChange(source, cells) {
  if (cells.some(({ text }) => text === source.cell.trim())) return null;
  const definingCells = cells.filter(({ text }) => definition(source).test(text));
  if (definingCells.length === 0) return STALE.gone;
  return definingCells.some(({ failed }) => failed) ? STALE.failed : STALE.changed;
}

/** The sentence that says how a program's `%%writefile` cell differs from the tested file, or null. */
function fileChange(source, cells) {
  const definingCells = cells.filter(({ text }) => definition(source).test(text));
  if (definingCells.length === 0 && !source.fromCell) return null;
  const writers = definingCells.filter(({ text }) => text.startsWith("%%writefile"));
  if (writers.length === 0) return STALE["not-written"];
  const bodies = writers.map(({ text }) => text.replace(/.*/, "").trim());
  // If the cell is still blank and never wrote the file, the student is writing the program in an editor.
  const isBlank = bodies.every((body) => !/^(?!#|raise NotImplementedError|\s*$)/m.test(body));
  if (isBlank && !source.fromCell) return null;
  const appended = bodies.filter((_, index) => / (-a|--append)\b/.test(writers[index].text.split("\n")[0]));
  const lines = (text) => text.split("\n").filter((line) => line.trim()).join("\n").trim();
  const wholes = bodies.flatMap((body) => [body, [body, ...appended].join("\n")]);
  return wholes.some((whole) => lines(whole) === lines(source.file ?? "")) ? null : STALE["file-changed"];
}

/**
 * Return a {name, message} for each source that differs from JupyterLab's model of the notebook. This
 * compares the texts, because a cell's "edited" mark is lost when it is run again or when the page is
 * reloaded.
 */
export function changedSources(sources, notebook) {
  const cells = [...notebook.cells].filter(({ type }) => type === "code").map(({ sharedModel, outputs, isDirty }) => ({
    text: sharedModel.getSource().trim(),
    failed: !isDirty && Array.from({ length: outputs.length }, (_, index) => outputs.get(index).type).includes("error"),
  }));
  return sources
    .map((source) => ({ name: source.name, message: (source.cell ? functionChange : fileChange)(source, cells) }))
    .filter(({ message }) => message);
}

/**
 * Like `changedSources`, for a page that does not expose its model: find the cells marked as edited and not
 * run.
 */
export function editedSources(sources, page) {
  const texts = [...page.querySelectorAll(".jp-CodeCell.jp-mod-dirty .cm-content")].map((editor) => editor.innerText);
  return sources
    .filter((source) => texts.some((text) => definition(source).test(text)))
    .map(({ name }) => ({ name, message: STALE.changed }));
}
