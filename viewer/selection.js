// A measure's figures for each cell, within the chosen process, thread, class, label and range.
import { cells, costs, endOf, extent, facts, page, processes, texts } from "viewer/data.js";
import { chosenMeasure } from "viewer/measures.js";
import { chosenRange, state, whenChanged } from "viewer/state.js";

/**
 * @typedef {import("viewer/measures.js").Measure} Measure
 * @typedef {{from: number, to: number}} Range
 *
 * @typedef {object} Selection
 * @property {Measure} measure
 * @property {Float64Array} size Bytes or nanoseconds, by cell.
 * @property {Float64Array} count
 * @property {{size: Float64Array, count: Float64Array} | null} errors Of estimates, where they are known.
 * @property {{size: number, count: number}} total
 * @property {boolean} isEstimate
 * @property {Range | null} range The chosen one, in whole periods.
 * @property {boolean} [isOfBuiltin] It is narrowed to a built-in method, whose time goes to the lines that call it.
 */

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
 * @param {import("viewer/data.js").Process} process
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
  const firstPeriod = range && measure.timing !== "level" ? range.from / page.period_ns + 1 : 0;
  const lastPeriod = (range?.to ?? Infinity) / page.period_ns;
  const isChosen = chooseCells(measure, range);
  const chosenProcesses = processes.filter((_, at) => isProcessChosen(at));
  const isEstimate = measure.has_errors && chosenProcesses.some((process) => process.interval > 1);
  const byCell = () => ({ size: new Float64Array(cells.stack.length), count: new Float64Array(cells.stack.length) });
  const { size, count } = byCell();
  // The errors of watched cycles don't add up by cell.
  const isByCycle = chosenProcesses.some((process) => "cycles_by_chance" in process);
  const errors = isEstimate && !range && !isByCycle ? byCell() : null;
  const total = { size: 0, count: 0 };
  rows.cell.forEach((cell, row) => {
    if (rows.period[row] < firstPeriod || rows.period[row] > lastPeriod || !isChosen(cell)) return;
    size[cell] += rows.size[row];
    count[cell] += rows.count[row];
    total.size += rows.size[row];
    total.count += rows.count[row];
    if (!errors) return;
    errors.size[cell] += rows.sizeError[row];
    errors.count[cell] += rows.countError[row];
  });
  return { measure, size, count, errors, total, isEstimate, range };
}

export const chosenSelection = whenChanged(SELECTING, () => select(chosenMeasure()));
