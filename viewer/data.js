// What the page was written with. src/analysis/cost_table.h explains cells, periods and rows.
import { unpack, unpackGrid } from "viewer/packing.js";
/** @import { Facts, Process } from "sig/viewer.js" */

/** @type {Facts} */
export const facts = JSON.parse(new TextDecoder().decode(await unpack("facts")));
export const { texts, page } = facts;
export const processes = facts.processes.map((process, at) => ({ ...process, ...page.processes[at] }));
export const [frames, stacks, cells, draws, tracks, spans] = await Promise.all(
  ["frames", "stacks", "cells", "draws", "tracks", "spans"].map(unpackGrid),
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
