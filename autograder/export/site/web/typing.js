// Makes what a student types land in their answer.
//
// In JupyterLab a text cell that was double-clicked shows its editor, but the keyboard stays on the notebook. There each
// letter is a command, which adds, cuts or converts cells.
import { NAME_CELL_ID } from "./student-name.js";

const CLOSING_FENCE = /\n```\s*$/;
// Z brings a deleted cell back, as the course's guide says.
const UNDO_KEY = "z";

export function guideTyping({ app, shell }) {
  /** The notebook in front, and its cell that holds this element. Either may be missing. */
  function find(target) {
    const notebook = app.shell.currentWidget?.content;
    return { notebook, cell: notebook?.activeCell && notebook.widgets.find(({ node }) => node.contains(target)) };
  }

  // Both listeners capture, so that they come before JupyterLab's.
  addEventListener("dblclick", ({ target }) => {
    const { notebook, cell } = find(target);
    if (isEditableText(cell) && cell.rendered && !target.closest("a, button, summary, .jp-Toolbar")) startWriting(notebook, cell);
  }, true);

  addEventListener("keydown", (event) => {
    const { notebook, cell } = find(event.target);
    if (!cell || event.metaKey || (event.ctrlKey && !event.altKey)) return;
    // Keys that go to an editor or a simulator are theirs. A link or a folded text has a use for Enter, but none for letters.
    const isOnTheCell = event.target === cell.node;
    if (!isOnTheCell && !event.target.matches("a, summary, .jp-MarkdownOutput")) return;
    const isEnter = isOnTheCell && event.key === "Enter" && !event.shiftKey && !event.altKey;
    const isLetter = ([...event.key].length === 1 || event.key === "Dead") && ![" ", UNDO_KEY].includes(event.key);
    if (isEditableText(cell) && (isAnswer(cell) ? isEnter || isLetter : isEnter && !shell.showsFiles)) {
      event.stopPropagation();
      // The browser then gives the letter to the editor, which has the focus.
      if (isEnter) event.preventDefault();
      startWriting(notebook, cell);
    } else if (isLetter && !shell.showsFiles) event.stopPropagation();
  }, true);
}

const isEditableText = (cell) => ["markdown", "raw"].includes(cell?.model.type) && cell.model.getMetadata("editable") !== false;

function isAnswer({ model }) {
  // A lesson's answers have no nbgrader metadata. Like an assignment's, they are a block of plain text.
  const isBlock = model.sharedModel.getSource().startsWith("```text");
  return isBlock || model.id === NAME_CELL_ID || model.getMetadata("nbgrader")?.solution;
}

/** Put the cursor at the end of a text cell, but inside the block that an answer is written in. */
function startWriting(notebook, cell) {
  notebook.activeCellIndex = notebook.widgets.indexOf(cell);
  if (cell.rendered) cell.rendered = false;
  notebook.mode = "edit";
  const end = cell.model.sharedModel.getSource().replace(CLOSING_FENCE, "").length;
  cell.editor.focus();
  cell.editor.setCursorPosition(cell.editor.getPositionAt(end));
}
