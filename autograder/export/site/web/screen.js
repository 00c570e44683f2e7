// Reads and edits what an open notebook or text file shows. `model` is JupyterLab's model of the document.
import { sourceOf, textCell } from "./files.js";

/** The cells on screen, whole. A text file has one, as in `cellsOf`. */
export function cellsOnScreen(model) {
  if (!model.cells) return [textCell(model.toString())];
  return model.sharedModel.cells.map((cell) => ({ ...cell.toJSON(), id: cell.id }));
}

/** The cells on screen, without their outputs. This is quick enough to be called at each keystroke. */
export function typedOnScreen(model) {
  if (!model.cells) return cellsOnScreen(model);
  return model.sharedModel.cells.map((cell) => {
    const typed = { id: cell.id, cell_type: cell.cell_type, source: cell.getSource(), metadata: cell.getMetadata() };
    if (cell.cell_type === "code") return { ...typed, outputs: [], execution_count: null };
    return { ...typed, attachments: cell.getAttachments() };
  });
}

/** Make the screen show these cells. Those whose text is already right are left alone, with their cursor and outputs. */
export function showCells({ cells: isNotebook, sharedModel }, cells) {
  if (!isNotebook) return showSource(sharedModel, cells[0]);
  const types = new Map(cells.map((cell) => [cell.id, cell.cell_type]));
  for (let index = sharedModel.cells.length - 1; index >= 0; index--) {
    const shown = sharedModel.cells[index];
    if (types.get(shown.id) !== shown.cell_type) withoutUndo(sharedModel, () => sharedModel.deleteCell(index));
  }
  cells.forEach((cell, index) => {
    const position = sharedModel.cells.findIndex(({ id }) => id === cell.id);
    if (position < 0) return withoutUndo(sharedModel, () => sharedModel.insertCell(index, structuredClone(cell)));
    if (position !== index) withoutUndo(sharedModel, () => sharedModel.moveCell(position, index));
    showSource(sharedModel.cells[index], cell);
  });
}

/** Give a cell on screen another's text. Only the part that differs is replaced, so that the cursor keeps its place. */
function showSource(shown, cell) {
  if (shown.getSource() === sourceOf(cell)) return;
  if (cell.attachments) shown.setAttachments(cell.attachments);
  const { start, end, text } = editBetween(shown.getSource(), sourceOf(cell));
  withoutUndo(shown, () => shown.updateSource(start, end, text));
}

/** The shortest single edit from one text to another: `text` takes the place of `before.slice(start, end)`. */
function editBetween(before, after) {
  // Whole characters are compared, since an edit that cut an emoji in two would damage it.
  const [removed, added] = [[...before], [...after]];
  let [start, end] = [0, before.length];
  while (removed.length > 0 && removed.at(-1) === added.at(-1)) {
    end -= removed.pop().length;
    added.pop();
  }
  let same = 0;
  while (same < removed.length && removed[same] === added[same]) start += removed[same++].length;
  return { start, end, text: added.slice(same).join("") };
}

/** Make an edit that Ctrl+Z passes over, so that undoing a slip here never erases what was typed in another tab. */
function withoutUndo(shared, edit) {
  shared.transact(edit, false);
}
