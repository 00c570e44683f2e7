// Whether the code that was tried (its `sources`, from sources.py) is still the code on screen.
// `STALE` holds the sentences.

/** The lines that define a function or a variable, or that write a file. */
function definition({ name, cell }) {
  const word = name.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  return new RegExp(cell ? `^\\s*def\\s+${word}(?!\\w)|^(\\w+, *)*${word}(, *\\w+)* *[:=]` : `%%writefile\\b.*${word}`, "m");
}

function functionChange(source, cells) {
  if (cells.some(({ text }) => text === source.cell.trim())) return null;
  const homes = cells.filter(({ text }) => definition(source).test(text));
  if (homes.length === 0) return STALE.gone;
  return homes.some(({ failed }) => failed) ? STALE.failed : STALE.changed;
}

function fileChange(source, cells) {
  const homes = cells.filter(({ text }) => definition(source).test(text));
  if (homes.length === 0 && !source.fromCell) return null;
  const writers = homes.filter(({ text }) => text.startsWith("%%writefile"));
  if (writers.length === 0) return STALE["not-written"];
  const bodies = writers.map(({ text }) => text.replace(/.*/, "").trim());
  // Beside a cell that is still blank, the student is writing the file in an editor.
  const isBlank = bodies.every((body) => !/^(?!#|raise NotImplementedError|\s*$)/m.test(body));
  if (isBlank && !source.fromCell) return null;
  const appended = bodies.filter((_, index) => / (-a|--append)\b/.test(writers[index].text.split("\n")[0]));
  const lines = (text) => text.split("\n").filter((line) => line.trim()).join("\n").trim();
  const wholes = bodies.flatMap((body) => [body, [body, ...appended].join("\n")]);
  return wholes.some((whole) => lines(whole) === lines(source.file ?? "")) ? null : STALE["file-changed"];
}

/**
 * A {name, message} for each source that JupyterLab's model of the notebook no longer holds. Texts are compared,
 * since a cell loses its "edited" mark when it is run again, and when the page is reloaded.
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

/** The same where no widget leads to the model: the page itself marks a cell that was edited and not run. */
export function editedSources(sources, page) {
  const texts = [...page.querySelectorAll(".jp-CodeCell.jp-mod-dirty .cm-content")].map((editor) => editor.innerText);
  return sources
    .filter((source) => texts.some((text) => definition(source).test(text)))
    .map(({ name }) => ({ name, message: STALE.changed }));
}
