// A three-way merge of notebooks, cell by cell. It joins two tabs' work, and carries answers into a new statement.
//
// A "base" describes the version from which someone started, as a list of [cell id, digest of the cell's text].
// "Changes" are what they did since: { base, order: the ids of all their cells, cells: those that they added or edited }.
import { digest, sourceOf } from "./files.js";

export const cellDigest = (cell) => digest(`${cell.cell_type} ${sourceOf(cell)}`);

export const baseOf = (cells) => cells.map((cell) => [cell.id, cellDigest(cell)]);

/** The changes that lead from `base` to these cells. */
export function changesIn(cells, base) {
  const digests = new Map(base);
  const edited = cells.filter((cell) => digests.get(cell.id) !== cellDigest(cell));
  return { base, order: cells.map(({ id }) => id), cells: edited };
}

export function isEmpty({ base, order, cells }) {
  return cells.length === 0 && base.map(([id]) => id).join() === order.join();
}

/**
 * Apply changes to `theirs`, the cells of another version that started from the same base.
 *
 * Where both sides edited one cell in different ways, the changes win and `hasConflict` is true: the caller must then
 * keep the other version. A cell that one side deleted and the other edited stays. `changes.earlier` may list digests
 * that the edited cells had on the way: finding one of them in `theirs` is no conflict.
 */
export function merge(changes, theirs) {
  const base = new Map(changes.base);
  const merged = new Map(theirs.map((cell) => [cell.id, cell]));
  const isReplaceable = (cell) => cellDigest(cell) === base.get(cell.id) || changes.earlier?.includes(cellDigest(cell));
  for (const cell of theirs) {
    const isDeleted = base.has(cell.id) && !changes.order.includes(cell.id);
    if (isDeleted && isReplaceable(cell)) merged.delete(cell.id);
  }
  let hasConflict = false;
  for (const cell of changes.cells) {
    const other = merged.get(cell.id);
    if (other && cellDigest(other) === cellDigest(cell)) continue;
    if (other && !isReplaceable(other)) hasConflict = true;
    merged.set(cell.id, cell);
  }
  const theirOrder = theirs.map(({ id }) => id);
  const order = hasMovedCells(changes) ? weave(changes.order, theirOrder) : weave(theirOrder, changes.order);
  return { cells: order.filter((id) => merged.has(id)).map((id) => merged.get(id)), hasConflict };
}

function hasMovedCells({ base, order }) {
  const before = base.map(([id]) => id).filter((id) => order.includes(id));
  return before.join() !== order.filter((id) => before.includes(id)).join();
}

/** The ids of `leading` in their order, with each id that only `other` has placed after the one that it follows there. */
function weave(leading, other) {
  const order = [...leading];
  let position = 0;
  for (const id of other) {
    if (!order.includes(id)) order.splice(position, 0, id);
    position = order.indexOf(id) + 1;
  }
  return order;
}
