// An assignment's given code is folded, and must still be run first. JupyterLab does not say so, and its arrows skip it.

const STEPS = { ArrowUp: -1, ArrowDown: 1 };

export function guideToFoldedCells({ app, say }) {
  // `site.css` shows this in place of the first line of a folded cell that cannot be edited.
  document.body.style.setProperty("--site-folded-label", JSON.stringify(say("site.folded-cell")));
  addEventListener("keydown", (event) => {
    const notebook = app.shell.currentWidget?.content;
    const hasModifier = event.shiftKey || event.ctrlKey || event.altKey || event.metaKey;
    if (hasModifier || !notebook?.activeCell || event.target !== notebook.activeCell.node) return;
    const index = notebook.activeCellIndex + STEPS[event.key];
    if (!notebook.widgets[index]?.inputHidden) return;
    event.preventDefault();
    event.stopPropagation();
    notebook.activeCellIndex = index;
    notebook.activeCell.node.focus();
  }, true);
}
