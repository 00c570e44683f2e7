// Hides a report or a summary, and shows a notice instead, while the code on screen is not the code that was
// tested.

const WATCH_MS = 200;

/** Check the notebook several times a second. `root` has two children: the notice, then the report. */
function watchSources(root, { sources, written }) {
  const [notice, content] = root.children;
  const watcher = setInterval(watch, WATCH_MS);
  let edited = [];
  watch();

  function watch() {
    const page = root.closest(".jp-Notebook");
    if (!page) return clearInterval(watcher);
    const widgets = [...(window.jupyterapp?.shell.widgets("main") ?? [])];
    const model = widgets.find(({ node }) => node.contains(page))?.context?.model;
    // Without JupyterLab's model, rely on the "edited" mark of cells. Running a cell clears that mark but
    // leaves this report out of date, so remember the first edit seen.
    if (!model && edited.length === 0) edited = editedSources(sources, page);
    const changes = model ? changedSources(sources, model) : edited;
    const text = changes.map(({ name, message }) => `⚠️ ${name} ${message}`).join("\n");
    if (notice.textContent !== text) notice.firstElementChild.textContent = text;
    notice.hidden = changes.length === 0;
    content.hidden = changes.length > 0;
    if (model && written) showWritten(model);
  }

  /** In a summary, update the state of each written question from what its cells hold now. */
  function showWritten(model) {
    const cells = new Map([...model.cells].map((cell) => [cell.id, cell.sharedModel]));
    const showsAFault = ({ output_type, text }) => output_type === "error" || String(text).includes(written.warning);
    const isUnfinished = ([id, stub]) =>
      ["", stub.trim()].includes(cells.get(id)?.getSource().trim() ?? "") || cells.get(id).outputs?.some(showsAFault);
    content.querySelectorAll("[data-written]").forEach((state, index) => {
      const text = written.blanks[index].some(isUnfinished) ? written.unwritten : written.written;
      if (state.textContent !== text) state.textContent = text;
    });
    content.querySelector("[data-saved-state]").hidden = true;
  }
}
