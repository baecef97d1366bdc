// The errors of estimates, as src/analysis/aggregate.c and cycle_error.c work them out and explain them.
import { cells, draws, processes } from "viewer/data.js";
import { figure, h } from "viewer/dom.js";
/** @import { Process, Selection } from "sig/viewer.js" */

const Z = 1.96;

/**
 * The variance that comes of watching only some GC cycles.
 * @param {Process} process
 * @param {number[]} figures By cycle.
 */
function cycleVariance({ cycles, cycle_count: count, unseen }, figures) {
  let [share, slope, squares, fourths] = [0, 0, 0, 0];
  for (const cycle of cycles) {
    share += (figures[cycle.number] ?? 0) * cycle.share;
    slope += (figures[cycle.number] ?? 0) * cycle.slope;
  }
  for (const { number, unwatched, objects } of cycles) {
    const square = unwatched * ((figures[number] ?? 0) - share * objects) ** 2;
    squares += square;
    fourths += square ** 2;
  }
  if (!squares || !count) return squares;
  const freedom = Math.max(2 / Math.max(fourths / squares ** 2 - 1 / count, 2 / (count - 1)), 2);
  const widening = 1 + 1.21 / freedom + 2.3 / freedom ** 2;
  return (squares * widening ** 2 * count) / (count - 1) + ((slope - share) * unseen) ** 2;
}

/**
 * Half the width of the 95% interval of some cells' sum.
 * @param {Selection} selection
 * @param {number[]} chosen
 * @param {"size" | "count"} unit
 */
function errorOf({ measure, rows, firstRows, periods: [first, last], range }, chosen, unit) {
  let variance = 0;
  /** @type {number[][]} */
  const byCycle = [];
  for (const cell of rows.draw ? chosen : []) {
    const origins = new Map();
    for (let row = firstRows[cell]; rows.cell[row] === cell; row++) {
      const [draw, born] = [rows.draw[row], rows.born[row]];
      const error = rows[`${unit}Error`][row] / Z;
      const isWithin = rows.period[row] >= first && rows.period[row] <= last;
      const isOlder = measure.level && born && born <= first;
      const isOfBlocks = draw && !draws.odds[draw];
      if (!range || (isOfBlocks && isWithin)) variance += error * (isOlder ? error : Math.abs(error));
      if (!draw || !isWithin || isOfBlocks) continue;
      const figures = (byCycle[cells.process[cell]] ??= []);
      figures[draws.cycle[draw]] = (figures[draws.cycle[draw]] ?? 0) + rows[unit][row];
      const sum = origins.get(draws.weight[draw]) ?? { size: 0, count: 0, basis: 0, odds: draws.odds[draw] };
      sum.size += rows.size[row];
      sum.count += rows.count[row];
      sum.basis += isOlder ? -rows.count[row] : rows.count[row];
      if (range) origins.set(draws.weight[draw], sum);
    }
    for (const [weight, { size, count, basis, odds }] of origins)
      if (size || count)
        variance += (odds - 1) * (unit === "size" ? size ** 2 / Math.max(basis, weight) : Math.max(basis, 0));
  }
  byCycle.forEach((figures, process) => (variance += cycleVariance(processes[process], figures)));
  return Z * Math.sqrt(Math.max(variance, 0));
}

/**
 * A figure, and its error if it is an estimate.
 * @param {Selection} selection
 * @param {import("viewer/units.js").Unit} unit
 * @param {number} value
 * @param {(cell: number) => unknown} [has] Whether a cell is part of the figure.
 * @param {number[]} [among] The cells that may be.
 */
export function estimate(selection, { id, format }, value, has = () => true, among = selection.cells) {
  const error = selection.isEstimate ? errorOf(selection, among.filter(has), id) : 0;
  const text = ` ±${Math.ceil((100 * error) / Math.max(Math.abs(value), 1))}%`;
  const note = error > 0 && h("small", { title: "The 95% interval", "data-error": error }, text);
  return h("span", { class: "amount" }, figure(value, format), note);
}
