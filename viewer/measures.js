// What flame graphs and tables can show: the rows of src/analysis/measure.c that have a title.
import { costs, facts, page } from "viewer/data.js";
import { chosenRange, state } from "viewer/state.js";
import { unitsOf } from "viewer/words.js";

/**
 * @typedef {object} MeasureFacts
 * @property {string} id
 * @property {string} title
 * @property {string} meaning
 * @property {string} meaning_in_range
 * @property {"whole run" | "flow" | "level" | "change"} timing
 * @property {string} [level] The measure that it is the change of, in a range.
 * @property {boolean} is_usual It is offered even if it has no data.
 * @property {boolean} has_errors
 * @property {boolean} has_totals Built-in methods are charged themselves.
 * @property {string} flag What records it, if this recording has not.
 * @property {string} noun
 * @property {string[]} keys
 * @property {string} default_key
 * @property {string} path_title
 * @property {import("viewer/words.js").Quantity[]} quantities
 *
 * @typedef {MeasureFacts & {units: import("viewer/words.js").Unit[]}} Measure
 */

/** @type {Measure[]} */
export const MEASURES = page.measures
  .filter((measure) => measure.is_usual || costs[measure.id].cell.length > 0)
  .map((measure) => ({ ...measure, units: unitsOf(measure.quantities) }));

/** @param {string} id */
export const measureOf = (id) =>
  MEASURES.find((measure) => measure.id === id) ??
  MEASURES.find((measure) => measure.has_totals && MEASURES[0].flag && !measure.flag) ??
  MEASURES.find((measure) => !measure.flag) ??
  MEASURES[0];

export const chosenMeasure = () => measureOf(state.of);

export const chosenUnit = () => chosenMeasure().units[state.unit === "count" ? 1 : 0];

/** @param {Measure} measure */
export function meaningOf(measure) {
  const meaning = chosenRange() || facts.range ? measure.meaning_in_range : measure.meaning;
  const isOfAllClasses = (state.class || page.has_class_filter) && !measure.keys.includes("class");
  return isOfAllClasses ? `${meaning}, whatever the class` : meaning;
}
