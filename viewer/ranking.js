// Groups a selection into rows, as `slotlight report --by` does.
import { CODE, cells, frames, stacks, shortName, texts } from "viewer/data.js";
/** @import { Row, Selection } from "sig/viewer.js" */

export const CODE_KEYS = ["site", "method", "file", "gem", "function", "library"];

/** @param {string} key */
export const isOfC = (key) => key === "function" || key === "library";

/**
 * Returns what gives a stack's charged frame. The command has worked out how far back that is.
 * @param {Selection} selection
 * @param {string} key
 * @param {boolean} toApp
 */
export function frameFinder(selection, key, toApp) {
  const keepsBuiltins = selection.measure.has_totals && !selection.isOfBuiltin;
  const own = key === "file" || key === "gem" ? stacks.toFile : null;
  const usual = keepsBuiltins ? own : key === "gem" ? stacks.toGem : stacks.toSite;
  const steps = isOfC(key) ? stacks.toFunction : toApp ? stacks.toApp : usual;
  return (/** @type {number} */ stack) => stacks.frame[stack - (steps?.[stack] ?? 0)];
}

/**
 * Calls `add` with each stack that is the outermost of its name, and the size of all under it.
 * @param {Selection} selection
 * @param {(stack: number) => number} nameOf
 * @param {(stack: number) => boolean} isBorder What is under such a stack is kept from its callers.
 * @param {(stack: number, size: number) => void} add
 */
function sumCallees(selection, nameOf, isBorder, add) {
  const sums = new Float64Array(stacks.frame.length);
  const [firstChild, sibling] = [new Int32Array(sums.length), new Int32Array(sums.length)];
  selection.size.forEach((size, cell) => (sums[cells.stack[cell]] += size));
  for (let stack = sums.length - 1; stack > 0; stack--) {
    if (sums[stack] === 0 && !firstChild[stack]) continue;
    const caller = isBorder(stack) ? 0 : stacks.callers[stack];
    sums[caller] += sums[stack];
    sibling[stack] = firstChild[caller];
    firstChild[caller] = stack;
  }
  const open = new Int32Array(texts.length);
  for (const todo = [firstChild[0]]; todo.length > 0; ) {
    const stack = todo.pop() ?? 0;
    if (stack < 0) open[nameOf(-stack)]--;
    if (stack <= 0) continue;
    if (open[nameOf(stack)]++ === 0) add(stack, sums[stack]);
    todo.push(sibling[stack], -stack, firstChild[stack]);
  }
}

/**
 * Returns the test of whether a cell is a row's own, or of what that called.
 * @param {Selection} selection
 * @param {string} key
 * @param {boolean} toApp
 * @param {Row} row
 */
export function isUnder(selection, key, toApp, row) {
  const frameOf = frameFinder(selection, key, toApp);
  const isOwn = (/** @type {number} */ frame) => toApp && frames.kind[frame] === CODE.app;
  return (/** @type {number} */ cell) => {
    let stack = cells.stack[cell];
    if (isOwn(frameOf(stack)) && !isOwn(row.frame)) return false;
    while (stack && frames[key][frameOf(stack)] !== row.id) stack = stacks.callers[stack];
    return stack > 0;
  };
}

/**
 * @param {Selection} selection
 * @param {string} key One of `CODE_KEYS`, or a column of the cells.
 * @param {{toApp?: boolean, withCallees?: boolean}} options
 * @returns {Row[]} The biggest first.
 */
export function rank(selection, key, { toApp = false, withCallees = false } = {}) {
  const isCode = CODE_KEYS.includes(key);
  const frameOf = frameFinder(selection, key, toApp);
  /** @type {Map<number, Row>} */
  const rows = new Map();
  const rowOf = (/** @type {number} */ id, /** @type {number} */ frame) => {
    const row = rows.get(id) ?? {
      id,
      name: texts[id],
      shortName: "",
      frame,
      cell: 0,
      cells: [],
      size: 0,
      count: 0,
      inclusive: 0,
    };
    rows.set(id, row);
    return row;
  };
  const { size, count } = selection;
  for (const cell of selection.cells) {
    const frame = isCode ? frameOf(cells.stack[cell]) : 0;
    const row = rowOf(isCode ? frames[key][frame] : cells[key][cell], frame);
    if (!row.cell || size[cell] > size[row.cell]) Object.assign(row, { cell, frame });
    row.size += size[cell];
    row.count += count[cell];
    row.cells.push(cell);
  }
  if (isCode && withCallees) {
    const nameOf = (/** @type {number} */ stack) => frames[key][frameOf(stack)];
    const isOwn = (/** @type {number} */ stack) => stack > 0 && frames.kind[frameOf(stack)] === CODE.app;
    const isBorder = (/** @type {number} */ stack) => toApp && isOwn(stack) && !isOwn(stacks.callers[stack]);
    sumCallees(selection, nameOf, isBorder, (stack, sum) => (rowOf(nameOf(stack), frameOf(stack)).inclusive += sum));
  }
  for (const row of rows.values()) row.shortName = isCode ? shortName(row.frame, key) : row.name;
  return [...rows.values()].sort((one, other) => other.size - one.size || other.count - one.count);
}
