// Whether the code that a simulator runs (its `sources`, from sources.py) is still the code on screen.

const RUN_BOTH = "a changé depuis cet essai. Exécutez sa cellule, puis celle du simulateur.";
const RUN_FILE = "ne contient pas le code affiché. Exécutez sa cellule : le simulateur suivra.";
const FAILED = "vient d'une cellule qui s'est arrêtée sur une erreur. Corrigez-la, exécutez-la, puis exécutez celle du simulateur.";
const GONE = "n'est plus dans le notebook. Remettez sa définition et exécutez-la, puis exécutez la cellule du simulateur.";

/** The lines that define a function or a variable, or that write a file. */
function definition({ name, cell }) {
  const word = name.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  return new RegExp(cell ? `^\\s*def\\s+${word}(?!\\w)|^(\\w+, *)*${word}(, *\\w+)* *[:=]` : `%%writefile\\b.*${word}`, "m");
}

function functionChange(source, cells) {
  if (cells.some(({ text }) => text === source.cell.trim())) return null;
  const homes = cells.filter(({ text }) => definition(source).test(text));
  if (homes.length === 0) return GONE;
  return homes.some(({ failed }) => failed) ? FAILED : RUN_BOTH;
}

function fileChange(source, cells) {
  const homes = cells.filter(({ text }) => definition(source).test(text));
  if (homes.length === 0 && !source.fromCell) return null;
  const writers = homes.filter(({ text }) => text.startsWith("%%writefile"));
  if (writers.length === 0) {
    return `n'est plus écrit par aucune cellule. Mettez « %%writefile ${source.name} » en toute première ligne`
      + " de la sienne, puis exécutez-la.";
  }
  return writers.some(({ text }) => text.replace(/.*/, "").trim() === source.file?.trim()) ? null : RUN_FILE;
}

/**
 * A {name, message} for each source that JupyterLab's model of the notebook no longer holds. Texts are compared,
 * since a cell loses its "edited" mark when it is run again, and when the page is reloaded.
 */
export function changedSources(sources, notebook) {
  const cells = [...notebook.cells].filter(({ type }) => type === "code").map(({ sharedModel, outputs, isDirty }) => ({
    text: sharedModel.getSource().trim(),
    failed: !isDirty && outputs.length > 0 && outputs.get(outputs.length - 1).type === "error",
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
    .map(({ name }) => ({ name, message: RUN_BOTH }));
}
