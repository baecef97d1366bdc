// A measure's figures for each cell, within the chosen process, thread, class, label and range.
import { cells, costs, draws, endOf, extent, facts, page, processes, texts } from "viewer/data.js";
import { chosenMeasure } from "viewer/measures.js";
import { chosenRange, state, whenChanged } from "viewer/state.js";
/** @import { Measure, Process, Range, Selection } from "sig/viewer.js" */

/** @type {import("viewer/state.js").Key[]} */
export const SELECTING = ["of", "process", "thread", "class", "label", "from", "to"];

/** @param {number} process */
export const isProcessChosen = (process) =>
  !processes[Number(state.process || -1)] || Number(state.process) === process;

/**
 * Moves a range's ends to the nearest ends of periods. One that reaches the page's end has none.
 * @param {Range} range
 * @returns {Range}
 */
function snap(range) {
  const from = Math.round(range.from / page.period_ns) * page.period_ns;
  const to = Math.max(Math.round(range.to / page.period_ns) * page.period_ns, from + page.period_ns);
  return { from, to: Math.max(to, range.to) >= extent.to ? Infinity : to };
}

/**
 * Nothing is alive in a process that has gone.
 * @param {Process} process
 * @param {Range | null} range
 */
function hasLevel(process, range) {
  if (!range && !facts.range) return !process.replaced;
  return process.running || endOf(process) >= Math.min(range?.to ?? Infinity, page.level_ns || extent.to);
}

/**
 * Returns the test of a name's id. A cell that has no such name passes.
 * @param {string} wanted
 * @param {(name: string) => boolean} matches
 */
function chooseNames(wanted, matches = (name) => name === wanted) {
  /** @type {boolean[]} */
  const known = [];
  return (/** @type {number} */ id) => !wanted || !id || (known[id] ??= matches(texts[id]));
}

/**
 * @param {Measure} measure
 * @param {Range | null} range
 */
function chooseCells(measure, range) {
  const isChosen = processes.map(
    (process, at) => isProcessChosen(at) && (measure.timing !== "level" || hasLevel(process, range)),
  );
  const [hasThread, hasClass] = [chooseNames(state.thread), chooseNames(state.class)];
  const hasLabel = chooseNames(state.label, (label) =>
    state.label.split(", ").every((pair) => label.split(", ").includes(pair)),
  );
  return (/** @type {number} */ cell) =>
    isChosen[cells.process[cell]] &&
    hasThread(cells.thread[cell]) &&
    hasClass(cells.class[cell]) &&
    hasLabel(cells.label[cell]);
}

/**
 * @param {Measure} measure
 * @returns {Selection}
 */
export function select(measure) {
  const chosen = chosenRange();
  const range = chosen && measure.timing !== "whole run" ? snap(chosen) : null;
  const rows = costs[(range && measure.level) || measure.id];
  const first = range && measure.timing !== "level" ? range.from / page.period_ns + 1 : 0;
  const last = (range?.to ?? Infinity) / page.period_ns;
  const isChosen = chooseCells(measure, range);
  let isEstimate = measure.has_errors && processes.some((process, at) => isProcessChosen(at) && process.interval > 1);
  const [size, count] = [new Float64Array(cells.stack.length), new Float64Array(cells.stack.length)];
  const firstRows = new Int32Array(size.length);
  const total = { size: 0, count: 0 };
  const unsure = new Set();
  rows.cell.forEach((cell, row) => {
    if (rows.cell[row - 1] !== cell) firstRows[cell] = row;
    if (rows.period[row] < first || rows.period[row] > last || !isChosen(cell)) return;
    isEstimate ||= rows.draw?.[row] > 0;
    // Sampled blocks' gains and losses may cancel, but their errors don't.
    const isOlder = range ? rows.born?.[row] && rows.born[row] <= first : true;
    if (measure.level && isOlder && rows.draw?.[row] && !draws.odds[rows.draw[row]]) unsure.add(cell);
    size[cell] += rows.size[row];
    count[cell] += rows.count[row];
    total.size += rows.size[row];
    total.count += rows.count[row];
  });
  const filled = [...size.keys()].filter((cell) => size[cell] || count[cell] || unsure.has(cell));
  return { measure, size, count, cells: filled, rows, firstRows, periods: [first, last], total, isEstimate, range };
}

export const chosenSelection = whenChanged(SELECTING, () => select(chosenMeasure()));
