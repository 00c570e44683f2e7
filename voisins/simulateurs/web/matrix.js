// The confusion matrix, shared by stages 4 and 5.
import { chip, h, mark } from "./parts.js";

/** With `onSelect(row, column)` its cells are buttons; `selected` is [row, column]. `short` heads columns by mark. */
export function matrixTable(matrix, classes, { selected, onSelect, short = false } = {}) {
  const cell = (count, row, column) => {
    const kind = count === 0 ? "" : row === column ? "vs-right" : "vs-wrong";
    const title = `classe réelle ${classes[row].name}, classe prédite ${classes[column].name} : ${count}`;
    const chosen = selected?.[0] === row && selected[1] === column;
    return h("td", {}, onSelect
      ? h("button", {
        type: "button", class: `vs-cell ${kind}`, "aria-label": title, "aria-pressed": String(chosen),
        onclick: () => onSelect(row, column),
      }, count)
      : h("div", { class: `vs-cell ${kind}`, title }, count));
  };
  return h("table", { class: "vs-matrix" },
    h("tr", {},
      h("th", { class: "vs-corner" }, "réelle\u00a0↓ prédite\u00a0→"),
      classes.map((look) => h("th", { scope: "col", title: look.name }, short ? mark(look) : chip(look)))),
    matrix.map((counts, row) => h("tr", {},
      h("th", { scope: "row" }, chip(classes[row])), counts.map((count, column) => cell(count, row, column)))));
}
