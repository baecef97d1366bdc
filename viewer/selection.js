// A measure's figures for each cell, within the chosen processes, threads, class and range.
import { PERIODS, cells, facts, processes, sheets, texts } from "viewer/data.js";
import { chosenMeasure } from "viewer/measures.js";
import { chosenRange, state, whenChanged } from "viewer/state.js";
import { TRACK, pointsOf } from "viewer/tracks.js";

/**
 * @typedef {import("viewer/measures.js").Measure} Measure
 * @typedef {{from: number, to: number}} Span
 *
 * @typedef {object} Selection
 * @property {Measure} measure
 * @property {Float64Array} size Bytes or nanoseconds, by cell.
 * @property {Float64Array} count
 * @property {{size: Float64Array, count: Float64Array} | null} errors Of estimates, where they are known.
 * @property {{size: number, count: number}} total
 * @property {boolean} isEstimate
 * @property {boolean} [isOfBuiltin] It is narrowed to a built-in method, whose time goes to the lines that call it.
 * @property {Span | null} span The range, widened to the times at which figures were taken.
 */

/** @type {import("viewer/state.js").Key[]} */
export const SELECTING = ["of", "process", "thread", "class", "from", "to"];

/** @param {number} process */
export const isProcessChosen = (process) =>
  !processes[Number(state.process || -1)] || Number(state.process) === process;

/**
 * When each period of a sheet ends. Objects are counted at collections, so theirs end with one.
 * @param {number} process
 * @param {string} sheet
 */
function periodEnds(process, sheet) {
  const { offset_ns: offset, duration_ns: length } = processes[process];
  const ends = Array.from({ length: PERIODS }, (_, period) => offset + (length * (period + 1)) / PERIODS);
  if (sheet !== "flow") return ends;
  ends.fill(offset, 0, PERIODS - 1);
  for (const { time, value: period } of pointsOf(process, TRACK.counted)) ends.fill(time, period, PERIODS - 1);
  return ends;
}

/**
 * For each process and period, whether it counts.
 * @param {string} sheet
 * @param {Span} range
 * @param {boolean} isAtEnd All that came before the range counts too.
 */
function choosePeriods(sheet, range, isAtEnd) {
  const chosen = new Uint8Array(processes.length * PERIODS);
  const span = { from: Infinity, to: 0 };
  const step = 1 << facts.joined[sheet];
  processes.forEach(({ offset_ns: offset, duration_ns: length, replaced }, process) => {
    const hasEnded = offset + length <= (isAtEnd && replaced ? range.to : range.from);
    if (hasEnded || !isProcessChosen(process)) return;
    const ends = periodEnds(process, sheet);
    for (let period = step - 1; period < PERIODS; period += step) {
      const start = ends[period - step] ?? offset;
      const overlaps = start < range.to && ends[period] > range.from;
      chosen[process * PERIODS + period] = Number(overlaps || (isAtEnd && start < range.to));
      if (overlaps) Object.assign(span, { from: Math.min(span.from, start), to: Math.max(span.to, ends[period]) });
    }
  });
  return { chosen, span: span.from < span.to ? span : null };
}

/** @param {Measure} measure */
function chooseCells(measure) {
  const isChosen = processes.map((_, process) => isProcessChosen(process));
  const thread = state.thread ? texts.indexOf(state.thread) : 0;
  const type = state.class && measure.subject === "objects" ? texts.indexOf(state.class) : 0;
  return (/** @type {number} */ cell) =>
    isChosen[cells.process[cell]] &&
    (!thread || cells.thread[cell] === thread) &&
    (!type || cells.class[cell] === type);
}

/**
 * @param {Measure} measure
 * @param {boolean} isInRange
 */
function columnsOf(measure, isInRange) {
  if (measure.subject === "gc") return { sheet: "gc", size: "pauseNs", count: "collections", scale: 1 };
  if (measure.subject === "time") return { sheet: "time", size: "microseconds", count: "samples", scale: 1000 };
  if (isInRange && measure.id !== "allocated")
    return { sheet: "flow", size: "liveBytes", count: "liveObjects", scale: 1 };
  return { sheet: isInRange ? "flow" : measure.sheet, size: "bytes", count: "objects", scale: 1 };
}

/**
 * @param {Measure} measure
 * @returns {Selection}
 */
export function select(measure) {
  const range = measure.meaningInRange ? chosenRange() : null;
  const columns = columnsOf(measure, range !== null);
  const sheet = sheets[columns.sheet];
  const periods = range && choosePeriods(columns.sheet, range, measure.id === "live");
  const isChosen = chooseCells(measure);
  const isEstimate =
    measure.subject === "objects" && processes.some((own, at) => own.interval > 1 && isProcessChosen(at));
  const byCell = () => ({ size: new Float64Array(cells.node.length), count: new Float64Array(cells.node.length) });
  const { size, count } = byCell();
  // The errors of watched cycles don't add up by cell.
  const isByCycle = processes.some((own, at) => "cycles_by_chance" in own && isProcessChosen(at));
  const errors = isEstimate && !range && !isByCycle ? byCell() : null;
  const total = { size: 0, count: 0 };
  const [sizes, counts] = [sheet[columns.size], sheet[columns.count]];
  sheet.cell.forEach((cell, row) => {
    if (!isChosen(cell) || (periods && !periods.chosen[cells.process[cell] * PERIODS + sheet.period[row]])) return;
    size[cell] += sizes[row] * columns.scale;
    count[cell] += counts[row];
    total.size += sizes[row] * columns.scale;
    total.count += counts[row];
    if (!errors) return;
    errors.size[cell] = sheet.bytesError[row];
    errors.count[cell] = sheet.objectsError[row];
  });
  return { measure, size, count, errors, total, isEstimate, span: periods?.span ?? null };
}

export const chosenSelection = whenChanged(SELECTING, () => select(chosenMeasure()));
