// What the page was written with. src/analysis/cost_table.h explains cells, periods and rows.
import { unpack, unpackGrid } from "viewer/packing.js";

/**
 * @typedef {object} Process
 * @property {number} pid
 * @property {string} runtime
 * @property {string} program
 * @property {string} title
 * @property {number} interval
 * @property {number} offset_ns From the start of its run.
 * @property {number} start_unix_ns
 * @property {number} duration_ns
 * @property {number} longest_spread_ns The longest time over which some of its objects are spread evenly.
 * @property {boolean} complete
 * @property {boolean} running
 * @property {boolean} replaced By exec.
 * @property {Record<string, number>[]} cycles These three are an `sl_cycle_model`.
 * @property {number} cycle_count
 * @property {number} unseen
 * @property {Record<string, number[]>} history `time_ns`, and each memory part's bytes.
 *
 * @typedef {object} PageFacts
 * @property {string[]} warnings
 * @property {string} filter What the command's filters kept, or "" for all.
 * @property {boolean} has_class_filter
 * @property {string} time_mode
 * @property {number} period_ns
 * @property {number} level_ns When levels are taken, if the command had a range.
 * @property {Record<string, string>[]} memory_parts
 * @property {Partial<Process>[]} processes
 * @property {import("viewer/measures.js").MeasureFacts[]} measures
 *
 * @typedef {object} Facts
 * @property {Process[]} processes
 * @property {{lines: string[]}} symptom
 * @property {string} [verdict]
 * @property {import("viewer/findings.js").Finding[]} findings
 * @property {string[]} warnings
 * @property {{from_ns: number, to_ns?: number}} [range]
 * @property {Record<"count" | "total_ns" | "own_ns" | "p50_ns" | "p99_ns" | "max_ns" | "share_of_run", number>} pauses
 * @property {PageFacts} page
 * @property {string[]} texts
 */

/** @type {Facts} */
export const facts = JSON.parse(new TextDecoder().decode(await unpack("facts")));
export const { texts, page } = facts;
export const processes = facts.processes.map((process, at) => ({ ...process, ...page.processes[at] }));
export const [frames, stacks, cells, draws, tracks] = await Promise.all(
  ["frames", "stacks", "cells", "draws", "tracks"].map(unpackGrid),
);
frames.function = frames.method;

/** Each measure's rows, by its id. */
export const costs = Object.fromEntries(
  await Promise.all(page.measures.map(async ({ id }) => /** @type {const} */ ([id, await unpackGrid(id)]))),
);

export const CODE = { app: 0, gem: 1, stdlib: 2, builtin: 3 };
export const CODE_NAMES = ["your code", "gem", "stdlib", "built in"];

/** @param {Process} process */
export const endOf = (process) => process.offset_ns + process.duration_ns;

const first = processes.reduce((least, process) => Math.min(least, process.offset_ns), Infinity);
const last = processes.reduce((most, process) => Math.max(most, endOf(process)), 0);
const from = Math.max(first, facts.range?.from_ns ?? 0);

/** The time that the page covers, in nanoseconds since the run began. */
export const extent = { from, to: Math.max(Math.min(last, facts.range?.to_ns ?? last), from + 1) };
export const duration = extent.to - extent.from;

/**
 * How far along the timeline a time is, from 0 to 1.
 * @param {number} at
 */
export const placeOf = (at) => Math.max(0, Math.min((at - extent.from) / duration, 1));

/**
 * A frame's site or file, from its gem, its library or the project's folder.
 * @param {number} frame
 * @param {string} key
 */
export function shortName(frame, key) {
  const name = texts[frames[key][frame]];
  if (key === "library") return name.slice(name.lastIndexOf("/") + 1);
  const root = texts[frames.root[frame]];
  return (key === "site" || key === "file") && name.startsWith(root) ? name.slice(root.length) : name;
}

/** @param {string} site */
export function shortSite(site) {
  const frame = frames.site.indexOf(texts.indexOf(site, 1));
  return frame > 0 ? shortName(frame, "site") : site;
}
