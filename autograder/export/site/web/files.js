// A file as JupyterLab holds it (its "model": type, format and content), its bytes, and digests of what is typed in it.

export const isNotebookPath = (path) => path.toLowerCase().endsWith(".ipynb");

/** The model of a file with these bytes: a notebook, a text, or else binary data. */
export function modelOf(path, bytes) {
  try {
    const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: !isNotebookPath(path) }).decode(bytes);
    if (isNotebookPath(path)) return { type: "notebook", format: "json", content: JSON.parse(text) };
    return { type: "file", format: "text", content: text };
  } catch {
    const characters = Array.from(bytes, (byte) => String.fromCharCode(byte));
    return { type: "file", format: "base64", content: btoa(characters.join("")) };
  }
}

export function bytesOf({ format, content }) {
  if (format === "base64") return Uint8Array.from(atob(content), (character) => character.charCodeAt(0));
  return new TextEncoder().encode(format === "json" ? JSON.stringify(content, null, 1) : content);
}

/** Whether a model holds a notebook that JupyterLab can open. */
export function isNotebook(model) {
  const cells = model?.content?.cells;
  return Array.isArray(cells) && cells.every((cell) => cell?.cell_type && cell.source !== undefined);
}

/** The text of a cell, which a notebook may store as a list of lines. */
export const sourceOf = (cell) => [cell?.source].flat().join("");

/** A short digest of a text. It is two 32-bit hashes side by side, because plain http has no `crypto.subtle`. */
export function digest(text) {
  let [first, second] = [0x811c9dc5, 5381];
  for (let index = 0; index < text.length; index++) {
    first = Math.imul(first ^ text.charCodeAt(index), 0x01000193);
    second = Math.imul(second, 33) + text.charCodeAt(index);
  }
  return [first, second, text.length].map((number) => (number >>> 0).toString(36)).join(".");
}

const fingerprints = new WeakMap();

/**
 * A digest of what can be typed in a file. Running a notebook does not change it, nor does an empty cell.
 * Students' browsers have stored these digests, so the way to compute them must not change.
 */
export function fingerprint(model) {
  if (!fingerprints.has(model)) {
    const { content } = model;
    const typed = Array.isArray(content?.cells) ? content.cells.map(sourceOf).filter(Boolean) : content;
    fingerprints.set(model, digest(JSON.stringify(typed)));
  }
  return fingerprints.get(model);
}

/**
 * The cells of a file, each with an id of its own. Any file but a notebook counts as one cell that holds its text,
 * so that all files are compared and merged in the same way.
 */
export function cellsOf(model) {
  if (!isNotebook(model)) {
    // A text that is not UTF-8 is most likely a CSV file from Excel. Its accents must survive an edit.
    const text = new TextDecoder(model.format === "base64" ? "windows-1252" : "utf-8").decode(bytesOf(model));
    return [textCell(text.replace(/\r\n?/g, "\n"))];
  }
  const taken = new Set();
  return model.content.cells.map((cell, index) => {
    const id = cell.id && !taken.has(cell.id) ? cell.id : `unnamed-${index}`;
    taken.add(id);
    return { ...cell, id };
  });
}

export const textCell = (source) => ({ id: "text", cell_type: "file", source });

/** The reverse of `cellsOf`: a copy of the file that holds these cells. The file may be missing. */
export function withCells(model, cells) {
  if (cells[0]?.cell_type === "file") {
    const lineEnd = model?.format === "text" && model.content.includes("\r\n") ? "\r\n" : "\n";
    // Excel reads a file as UTF-8 only if it starts with a byte order mark.
    const needsMark = model?.format === "base64" || (model?.format === "text" && model.content.startsWith("\ufeff"));
    return { type: "file", format: "text", content: (needsMark ? "\ufeff" : "") + cells[0].source.replaceAll("\n", lineEnd) };
  }
  const notebook = isNotebook(model) ? model.content : { metadata: { kernelspec: { name: "python3", display_name: "Python 3" } } };
  // Cells have ids from version 4.5 of the format.
  return { type: "notebook", format: "json", content: { ...notebook, nbformat: 4, nbformat_minor: 5, cells } };
}

/** A copy of a notebook's model, with these entries in its metadata. */
export function withMetadata(model, entries) {
  return { ...model, content: { ...model.content, metadata: { ...model.content.metadata, ...entries } } };
}
