// Figures as people read them, in the terminal's units.

const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @param {number} number */
export const count = (number) => GROUPED.format(Math.round(number) || 0);

/**
 * @param {number} number
 * @param {string} noun
 */
export const counted = (number, noun) =>
  `${count(number)} ${noun}${number === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;

/** @param {number} number */
export function bytes(number) {
  const units = ["B", "kB", "MB", "GB", "TB", "PB"];
  let unit = 0;
  for (; Math.abs(number) >= 999.95 && unit + 1 < units.length; unit++) number /= 1000;
  return `${number.toFixed(unit ? 1 : 0)} ${units[unit]}`;
}

/** @param {number} ns */
export function time(ns) {
  const seconds = ns / 1e9;
  if (seconds < 0.001) return ns === 0 ? "0 s" : `${(ns / 1000).toFixed(0)} µs`;
  if (seconds < 1) return `${(seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0)} ms`;
  if (seconds < 120) return `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;
  return seconds < 7200 ? `${(seconds / 60).toFixed(1)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/**
 * @typedef {{title: string, unit: "count" | "bytes" | "nanoseconds", field: string}} Quantity
 * @typedef {Quantity & {id: "size" | "count", format: (value: number) => string}} Unit
 */

/**
 * @param {Quantity[]} quantities A measure's size, and then its count.
 * @returns {Unit[]}
 */
export const unitsOf = (quantities) =>
  quantities.map((own, at) => ({
    ...own,
    id: at ? "count" : "size",
    format: { count, bytes, nanoseconds: time }[own.unit],
  }));

/** @param {string} word */
export const capitalized = (word) => word.slice(0, 1).toUpperCase() + word.slice(1);

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  const share = whole > 0 ? (100 * part) / whole : 0;
  return share > 0 && share < 0.05 ? "<0.1%" : `${share.toFixed(1)}%`;
}

/**
 * Spells out the characters that would hide or reorder part of a name.
 * @param {string} text
 */
export const printable = (text) =>
  text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (odd) => {
    const code = odd.charCodeAt(0).toString(16).toUpperCase();
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
  });
