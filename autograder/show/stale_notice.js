// Hides a report or a summary, and shows a notice instead, while the code on screen is not the code that was
// tested.

const WATCH_MS = 200;

/** Check the notebook several times a second. `root` has two children: the notice, then the report. */
function watchSources(root, { sources, summary }) {
  const [notice, content] = root.children;
  const watcher = setInterval(watch, WATCH_MS);
  let edited = [];
  // Unfold before the page is drawn, or the fold's sentence would flash when a report is completed.
  content.open = true;
  content.firstElementChild.style.display = "none";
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
    const lines = changes.map(({ name, message }) => `⚠️ ${name} ${message}`);
    if (summary && lines.length === 0 && hasALaterTest(page)) lines.push(`⚠️ ${STALE.retested}`);
    const text = lines.join("\n");
    if (notice.textContent !== text) notice.firstElementChild.textContent = text;
    notice.style.display = text ? "" : "none";
    content.hidden = text !== "";
    if (model && summary) showWritten(model);
  }

  /** Whether a test that ran after this summary tested code that the summary has not counted. */
  function hasALaterTest(page) {
    return [...page.querySelectorAll("[data-tested]")].some(
      ({ dataset }) => Number(dataset.shownAt) > Number(root.dataset.shownAt) && !summary.counted.includes(dataset.tested),
    );
  }

  /** In a summary, update the state of each written question, and the reminder of the name, from what the cells hold now. */
  function showWritten(model) {
    const cells = new Map([...model.cells].map((cell) => [cell.id, cell.sharedModel]));
    const showsAFault = ({ output_type, text }) => output_type === "error" || String(text).includes(summary.warning);
    const isUnfinished = ([id, stub]) =>
      ["", stub.trim().normalize()].includes(cells.get(id)?.getSource().trim().normalize() ?? "") || cells.get(id).outputs?.some(showsAFault);
    content.querySelectorAll("[data-written]").forEach((state, index) => {
      const text = summary.blanks[index].some(isUnfinished) ? summary.unwritten : summary.written;
      if (state.textContent !== text) state.textContent = text;
    });
    if (summary.blankName) content.querySelector("[data-name-reminder]").hidden = !isUnfinished(summary.blankName);
    content.querySelector("[data-saved-state]").hidden = true;
  }
}
