// The lines of one method. A built-in one has none, so it gets the lines that call it.
import { CODE, cells, frames, stacks, texts } from "viewer/data.js";
import { frameFinder, rank } from "viewer/ranking.js";
/** @import { Selection } from "sig/viewer.js" */

/**
 * The part of a selection that passes through a method, and its rows. Null if no method has that name.
 * @param {Selection} whole
 * @param {string} name
 * @param {boolean} toApp
 */
export function linesOfMethod(whole, name, toApp) {
  const method = name ? texts.indexOf(name, 1) : -1;
  const frame = frames.method.indexOf(method, 1);
  if (frame < 0) return null;
  const isOfBuiltin = frames.kind[frame] === CODE.builtin;
  const frameOf = frameFinder({ ...whole, isOfBuiltin }, "site", toApp);
  const sites = new Set();
  const isWithin = new Uint8Array(stacks.frame.length);
  for (let stack = 1; stack < isWithin.length; stack++) {
    const isOwn = frames.method[stacks.frame[stack]] === method;
    if (isOwn) sites.add(frames.site[frameOf(stack)]);
    isWithin[stack] = Number(isOwn) || isWithin[stacks.callers[stack]];
  }
  const size = whole.size.map((value, cell) => value * isWithin[cells.stack[cell]]);
  const selection = { ...whole, isOfBuiltin, size, cells: whole.cells.filter((cell) => isWithin[cells.stack[cell]]) };
  return { selection, rows: rank(selection, "site", { toApp, withCallees: true }).filter((row) => sites.has(row.id)) };
}
