// Keeps a report or a summary true to the screen. `root` holds a notice, then what it may stand in for.

const WATCH_MS = 200;

function follow(root, { sources, written }) {
  const [notice, content] = root.children;
  const watcher = setInterval(watch, WATCH_MS);
  let edited = [];
  watch();

  function watch() {
    const page = root.closest(".jp-Notebook");
    if (!page) return clearInterval(watcher);
    const widgets = [...(window.jupyterapp?.shell.widgets("main") ?? [])];
    const model = widgets.find(({ node }) => node.contains(page))?.context?.model;
    // With no model, a cell loses its mark when it is run, but this output is no less out of date.
    if (!model && edited.length === 0) edited = editedSources(sources, page);
    const changes = model ? changedSources(sources, model) : edited;
    const text = changes.map(({ name, message }) => `⚠️ ${name} ${message}`).join("\n");
    if (notice.textContent !== text) notice.firstElementChild.textContent = text;
    notice.hidden = changes.length === 0;
    content.hidden = changes.length > 0;
    if (model && written) showWritten(model);
  }

  function showWritten(model) {
    const cells = new Map([...model.cells].map((cell) => [cell.id, cell.sharedModel]));
    const isAmiss = ({ output_type, text }) => output_type === "error" || String(text).includes(written.warning);
    const isUnfinished = ([id, stub]) =>
      ["", stub.trim()].includes(cells.get(id)?.getSource().trim() ?? "") || cells.get(id).outputs?.some(isAmiss);
    content.querySelectorAll("[data-written]").forEach((state, index) => {
      const text = written.blanks[index].some(isUnfinished) ? written.unwritten : written.written;
      if (state.textContent !== text) state.textContent = text;
    });
    content.querySelector("[data-saved-state]").hidden = true;
  }
}
