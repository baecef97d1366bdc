// What the page was written with. src/html/ledger.h explains cells and sheets.
import { unpack, unpackGrid } from "viewer/packing.js";

/**
 * @typedef {object} Process
 * @property {number} pid
 * @property {string} runtime
 * @property {string} program
 * @property {number} interval
 * @property {number} time_mode
 * @property {number} offset_ns From the start of its run.
 * @property {number} start_unix_ns
 * @property {number} duration_ns
 * @property {boolean} complete
 * @property {boolean} replaced By exec.
 *
 * @typedef {object} Finding
 * @property {string} kind
 * @property {string} text
 * @property {string} name
 * @property {string} [setting]
 * @property {string} [held_by]
 *
 * @typedef {object} Facts
 * @property {Process[]} processes
 * @property {Finding[]} findings
 * @property {string[]} warnings
 * @property {Record<"count" | "total_ns" | "own_ns" | "p50_ns" | "p99_ns" | "max_ns" | "share_of_run", number>} pauses
 * @property {Record<string, number>} joined By sheet: 2 to this many periods are one.
 * @property {string[]} texts
 */

/** @type {Facts} */
export const facts = JSON.parse(new TextDecoder().decode(await unpack("facts")));
export const { texts, processes } = facts;
export const [frames, nodes, cells, tracks] = await Promise.all(["frames", "nodes", "cells", "tracks"].map(unpackGrid));

const SHEETS = ["allocated", "live", "peak", "growth", "degraded", "pinned", "stragglers", "flow", "gc", "time"];
export const sheets = Object.fromEntries(
  await Promise.all(SHEETS.map(async (name) => /** @type {const} */ ([name, await unpackGrid(name)]))),
);

export const PERIODS = 256;
export const CODE = { app: 0, gem: 1, stdlib: 2, builtin: 3 };
export const CODE_NAMES = ["your code", "gem", "stdlib", "built in"];

/** The length of the timeline, in nanoseconds. */
export const duration = processes.reduce((most, own) => Math.max(most, own.offset_ns + own.duration_ns), 1);

/**
 * A frame's site or file, from its gem, its library or the project's folder.
 * @param {number} frame
 * @param {string} key
 */
export function shortName(frame, key) {
  const name = texts[frames[key][frame]];
  const root = texts[frames.root[frame]];
  return (key === "site" || key === "file") && name.startsWith(root) ? name.slice(root.length) : name;
}

/** @param {string} site */
export function shortSite(site) {
  const frame = frames.site.indexOf(texts.indexOf(site, 1));
  return frame > 0 ? shortName(frame, "site") : site;
}
