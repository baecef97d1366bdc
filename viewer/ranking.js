// Groups a selection into rows, by the rules of `slotlight report --by`.
import { CODE, cells, frames, nodes, shortName, texts } from "viewer/data.js";

/**
 * @typedef {import("viewer/selection.js").Selection} Selection
 *
 * @typedef {object} Row
 * @property {number} id Of its name's text.
 * @property {string} name
 * @property {string} shortName
 * @property {number} frame That of its biggest cell, if the key is code, or else 0.
 * @property {number} cell Its biggest.
 * @property {number} size
 * @property {number} count
 * @property {number} sizeVariance In squares of the 95% error.
 * @property {number} countVariance
 * @property {number} inclusive Its size with that of what it called.
 */

export const CODE_KEYS = ["site", "method", "file", "gem"];

/** @type {Int32Array[]} */
const attributions = [];

/**
 * For each node, the one whose frame is charged: the newest that is not built in, or else the newest of the user's own.
 * @param {boolean} toApp
 */
export function attribution(toApp) {
  const rank = (/** @type {number} */ node) => {
    const kind = frames.kind[nodes.frame[node]];
    return node === 0 || kind === CODE.builtin ? 0 : 1 + Number(toApp && kind === CODE.app);
  };
  if (attributions[Number(toApp)]) return attributions[Number(toApp)];
  const charged = new Int32Array(nodes.frame.length);
  for (let node = 1; node < charged.length; node++) {
    const below = charged[nodes.callers[node]];
    charged[node] = rank(node) >= rank(below) ? node : below;
  }
  return (attributions[Number(toApp)] = charged);
}

/**
 * Returns what gives a node's charged frame. Time keeps the built-in ones.
 * @param {Selection} selection
 * @param {string} key
 * @param {boolean} toApp
 */
export function charging(selection, key, toApp) {
  const charged = attribution(toApp);
  const keepsBuiltins = selection.measure.subject === "time" && !toApp && !selection.isOfBuiltin;
  const needsFile = key === "file" || key === "gem";
  return (/** @type {number} */ node) =>
    nodes.frame[keepsBuiltins && (!needsFile || frames.isMarker[nodes.frame[node]]) ? node : charged[node]];
}

/**
 * Calls `add` with each node that is the outermost of its name, and the size of all under it.
 * @param {Selection} selection
 * @param {(node: number) => number} nameOf
 * @param {(node: number) => boolean} isBorder What is under such a node is kept from its callers.
 * @param {(node: number, size: number) => void} add
 */
function sumCallees(selection, nameOf, isBorder, add) {
  const sums = new Float64Array(nodes.frame.length);
  const [firstChild, sibling] = [new Int32Array(sums.length), new Int32Array(sums.length)];
  selection.size.forEach((size, cell) => (sums[cells.node[cell]] += size));
  for (let node = sums.length - 1; node > 0; node--) {
    if (sums[node] === 0 && !firstChild[node]) continue;
    const caller = isBorder(node) ? 0 : nodes.callers[node];
    sums[caller] += sums[node];
    sibling[node] = firstChild[caller];
    firstChild[caller] = node;
  }
  const open = new Int32Array(texts.length);
  for (const todo = [firstChild[0]]; todo.length > 0; ) {
    const node = todo.pop() ?? 0;
    if (node < 0) open[nameOf(-node)]--;
    if (node <= 0) continue;
    if (open[nameOf(node)]++ === 0) add(node, sums[node]);
    todo.push(sibling[node], -node, firstChild[node]);
  }
}

/**
 * @param {Selection} selection
 * @param {string} key One of `CODE_KEYS`, or a column of the cells.
 * @param {{toApp?: boolean, withCallees?: boolean, only?: (cell: number) => boolean}} options
 * @returns {Row[]} The biggest first.
 */
export function rank(selection, key, { toApp = false, withCallees = false, only = () => true } = {}) {
  const isCode = CODE_KEYS.includes(key);
  const frameOf = charging(selection, key, toApp);
  /** @type {Map<number, Row>} */
  const rows = new Map();
  const rowOf = (/** @type {number} */ id, /** @type {number} */ frame) => {
    const figures = { size: 0, count: 0, sizeVariance: 0, countVariance: 0, inclusive: 0 };
    const row = rows.get(id) ?? { id, name: texts[id], shortName: "", frame, cell: 0, ...figures };
    rows.set(id, row);
    return row;
  };
  const { size, count, errors } = selection;
  for (let cell = 1; cell < size.length; cell++) {
    if ((size[cell] === 0 && count[cell] === 0) || !only(cell)) continue;
    const frame = isCode ? frameOf(cells.node[cell]) : 0;
    const row = rowOf(isCode ? frames[key][frame] : cells[key][cell], frame);
    if (!row.cell || size[cell] > size[row.cell]) Object.assign(row, { cell, frame });
    row.size += size[cell];
    row.count += count[cell];
    row.sizeVariance += errors ? errors.size[cell] ** 2 : 0;
    row.countVariance += errors ? errors.count[cell] ** 2 : 0;
  }
  if (isCode && withCallees) {
    const nameOf = (/** @type {number} */ node) => frames[key][frameOf(node)];
    const isOwn = (/** @type {number} */ node) => node > 0 && frames.kind[frameOf(node)] === CODE.app;
    const isBorder = (/** @type {number} */ node) => toApp && isOwn(node) && !isOwn(nodes.callers[node]);
    sumCallees(selection, nameOf, isBorder, (node, sum) => (rowOf(nameOf(node), frameOf(node)).inclusive += sum));
  }
  for (const row of rows.values()) row.shortName = isCode ? shortName(row.frame, key) : row.name;
  return [...rows.values()].sort((one, other) => other.size - one.size || other.count - one.count);
}
