// Gives a notebook's cells the role, and their editors the name, that screen readers need and JupyterLab leaves out.

export function nameCells({ app, say }) {
  async function describe(cell) {
    // JupyterLab calls the notebook a feed, which is made of articles.
    cell.node.setAttribute("role", "article");
    // `site.css` labels such a cell while it is folded.
    cell.node.classList.toggle("site-given", cell.model.getMetadata("editable") === false);
    await cell.ready;
    const name = say(cell.model?.type === "code" ? "site.code-editor" : "site.text-editor");
    cell.editor?.host.querySelector(".cm-content")?.setAttribute("aria-label", name);
  }

  app.docRegistry.addWidgetExtension("Notebook", {
    createNew({ content: notebook }, context) {
      const describeNewCells = () => notebook.widgets.filter(({ node }) => !node.hasAttribute("role")).forEach(describe);
      // The notebook makes a cell's widget on the same signal, and may do so after this listener.
      context.model.cells.changed.connect(() => queueMicrotask(describeNewCells), notebook);
      describeNewCells();
    },
  });
}
