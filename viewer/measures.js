// What flame graphs and tables can show: the rows of src/analysis/measure.c that have a title.
import { costs, facts, page } from "viewer/data.js";
import { chosenRange, state } from "viewer/state.js";
import { unitsOf } from "viewer/units.js";
/** @import { Measure } from "sig/viewer.js" */

/** @type {Measure[]} */
const known = page.measures
  .filter((measure) => measure.is_usual || costs[measure.id].cell.length > 0)
  .map((measure) => ({ ...measure, units: unitsOf(measure.quantities) }));

export const MEASURES = known.filter(({ keys }) => keys.includes("site"));
export const REQUESTS = known.find(({ id }) => id === "requests");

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
