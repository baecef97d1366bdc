// What flame graphs and tables can show. Each is a view of `slotlight report`.
import { processes, sheets } from "viewer/data.js";
import { state } from "viewer/state.js";
import { bytes, count, time } from "viewer/words.js";

/**
 * @typedef {object} Unit
 * @property {"size" | "count"} id
 * @property {string} title
 * @property {(value: number) => string} format
 *
 * @typedef {object} Measure
 * @property {string} id
 * @property {string} title
 * @property {string} sheet
 * @property {"objects" | "gc" | "time"} subject
 * @property {Unit[]} units
 * @property {string} meaning
 * @property {string} [meaningInRange] Without one, a range does not narrow it.
 * @property {string} [flag] What records it, if this recording has not.
 * @property {boolean} [isRare] It is offered only if it has data.
 */

/**
 * @param {string} size
 * @param {(value: number) => string} format
 * @param {string} things
 * @returns {Unit[]}
 */
const unitsOf = (size, format, things) => [
  { id: "size", title: size, format },
  { id: "count", title: things, format: count },
];

const modes = new Set(processes.map((process) => process.time_mode));
const timeName = [modes.has(1) && "CPU", modes.has(2) && "Wall"].filter(Boolean).join(" and ");

/**
 * @param {string} id
 * @param {string} title
 * @param {string} meaning
 * @param {Partial<Measure>} more
 * @returns {Measure}
 */
function ofObjects(id, title, meaning, more = {}) {
  const flag = processes.some((process) => process.interval > 0) ? undefined : "--alloc exact";
  return {
    id,
    title,
    sheet: id,
    subject: "objects",
    units: unitsOf("Bytes", bytes, "Objects"),
    meaning,
    flag,
    ...more,
  };
}

/** @type {Measure[]} */
export const MEASURES = [
  ofObjects("allocated", "Allocated", "All that was allocated", { meaningInRange: "Allocated in the range" }),
  ofObjects("live", "Live", "Alive after the last GC", { meaningInRange: "Alive at the end of the range" }),
  ofObjects("peak", "Peak", "Alive after the GC that left the most"),
  ofObjects("growth", "Growth", "Steady growth in the second half of the run", {
    meaningInRange: "The change in what is alive over the range",
  }),
  ofObjects("degraded", "Degraded", "Allocated while the nursery was full", { isRare: true }),
  ofObjects("pinned", "Pinned", "Pinned in the nursery as it filled", { isRare: true }),
  ofObjects("stragglers", "Sparse pages", "Survivors on nearly empty pages, with their part of those", {
    isRare: true,
  }),
  {
    id: "gc",
    title: "GC triggers",
    sheet: "gc",
    subject: /** @type {const} */ ("gc"),
    units: unitsOf("Pause", time, "Collections"),
    meaning: "Collections, by the code that triggered them",
    meaningInRange: "Collections that began in the range",
  },
  {
    id: "time",
    title: "Time",
    sheet: "time",
    subject: /** @type {const} */ ("time"),
    units: unitsOf("Time", time, "Samples"),
    meaning: `${timeName || "Sampled"} time`,
    meaningInRange: `${timeName || "Sampled"} time in the range`,
    flag: timeName ? undefined : "--time wall",
  },
].filter((measure) => !("isRare" in measure) || sheets[measure.sheet].cell.length > 0);

/** @param {string} id */
export const measureOf = (id) =>
  MEASURES.find((measure) => measure.id === id) ??
  MEASURES.find((measure) => measure.id === "time" && MEASURES[0].flag && !measure.flag) ??
  MEASURES.find((measure) => !measure.flag) ??
  MEASURES[0];

export const chosenMeasure = () => measureOf(state.of);

export const chosenUnit = () => chosenMeasure().units[state.unit === "count" ? 1 : 0];
