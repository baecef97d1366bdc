// What a diff's page was written with: the JSON of `slotlight diff`, and the boxes of src/compare/diff_page.c.
import { unpack, unpackGrid } from "viewer/packing.js";
import { state } from "viewer/state.js";
import { unitsOf } from "viewer/units.js";

/**
 * @typedef {Record<string, any>} Row
 * @typedef {{processes: {file: string, program: string, runtime: string}[]}} Side
 * @typedef {{before: number, after: number, error: number}} Change
 *
 * @typedef {object} Facts
 * @property {string} view
 * @property {string} title
 * @property {string} by
 * @property {string} filter What the filters kept, or "" for all.
 * @property {import("viewer/units.js").Quantity[]} quantities
 * @property {string} sort
 * @property {boolean} estimated
 * @property {string[]} warnings
 * @property {Side} before
 * @property {Side} after
 * @property {Row} total
 * @property {Row[]} rows
 * @property {number} row_count
 * @property {number} top The rows to show, or 0 for all. `rows` has that many of the biggest in each unit.
 * @property {string[]} texts
 */

/** @type {Facts} */
export const facts = JSON.parse(new TextDecoder().decode(await unpack("facts")));
export const boxes = await unpackGrid("boxes");

export const UNITS = unitsOf(facts.quantities);

export const chosenUnit = () =>
  UNITS.find(({ id, field }) => (state.unit ? id === state.unit : field === facts.sort)) ?? UNITS[0];

/**
 * @param {Row} row
 * @returns {Change}
 */
export function changeOfRow(row) {
  const { field } = chosenUnit();
  return { before: row.before[field], after: row.after[field], error: row[`${field}_error`] ?? 0 };
}

/**
 * With all that the box calls.
 * @param {number} entry
 * @returns {Change}
 */
export function changeOfBox(entry) {
  const [before, after, error] = ["Before", "After", "Error"].map((column) => boxes[chosenUnit().id + column][entry]);
  return { before, after, error };
}

/** @param {Change} change */
export const isWithinError = ({ before, after, error }) => error > 0 && Math.abs(after - before) <= error;

/** @param {number} value */
export const signed = (value) => (value > 0 ? "+" : value < 0 ? "−" : "") + chosenUnit().format(Math.abs(value));

/**
 * What is to be said of a change beside its size.
 * @param {Change} change
 */
export function remark(change) {
  const { before, after, error } = change;
  const share = `${after > before ? "+" : "−"}${Math.abs((100 * (after - before)) / before).toFixed(1)}%`;
  const kind = before === after ? "no change" : before === 0 ? "new" : after === 0 ? "gone" : share;
  if (error === 0) return kind;
  return `${kind}, ${isWithinError(change) ? "within" : "beyond"} the error of ±${chosenUnit().format(error)}`;
}
