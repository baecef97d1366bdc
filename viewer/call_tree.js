// The recording's stacks with each method's lines merged, and what each of them weighs.
import { CODE, cells, frames, stacks } from "viewer/data.js";
/** @import { StackMethods } from "sig/viewer.js" */

/** @param {number} capacity */
function methodsOf(capacity) {
  const column = () => new Int32Array(capacity);
  const methods = { count: 1, caller: column(), name: column(), frame: column(), ofStack: column() };
  // A Map takes five times as long over a million entries.
  const slots = new Int32Array(2 ** Math.ceil(Math.log2(capacity * 2)));
  const enter = (/** @type {number} */ caller, /** @type {number} */ name, /** @type {number} */ frame) => {
    let at = (Math.imul(caller, 0x9e3779b1) ^ Math.imul(name, 0x85ebca6b)) >>> Math.clz32(slots.length - 1);
    for (; slots[at]; at = (at + 1) % slots.length) {
      if (methods.caller[slots[at]] === caller && methods.name[slots[at]] === name) return slots[at];
    }
    methods.caller[methods.count] = caller;
    methods.name[methods.count] = name;
    methods.frame[methods.count] = frame;
    return (slots[at] = methods.count++);
  };
  return { methods, enter };
}

/**
 * @param {boolean} isFolded Leaves only the user's own code, and so ends each stack where `--app` charges it.
 * A stack that has none is its usual site's method, under its gem's name.
 * @returns {StackMethods}
 */
export function mergeMethods(isFolded) {
  const { methods, enter } = methodsOf((isFolded ? 3 : 1) * stacks.frame.length + 1);
  const shown = new Int32Array(stacks.frame.length);
  for (let stack = 1; stack < shown.length; stack++) {
    const frame = stacks.frame[stack];
    const caller = shown[stacks.callers[stack]];
    const isShown = !isFolded || frames.kind[frame] === CODE.app || frames.isMarker[frame];
    shown[stack] = isShown ? enter(caller, frames.method[frame], frame) : caller;
    const charged = isFolded ? stack - stacks.toApp[stack] : stack;
    const site = stacks.frame[charged];
    if (!isFolded || frames.kind[site] === CODE.app) methods.ofStack[stack] = shown[charged];
    else
      methods.ofStack[stack] = enter(
        frames.isMarker[site] ? 0 : enter(0, frames.gem[site], site),
        frames.method[site],
        site,
      );
  }
  return methods;
}

/**
 * What each entry has itself. A loss can't be drawn, so it counts as nothing.
 * @param {StackMethods} methods
 * @param {Float64Array} byCell
 */
export function weighMethods(methods, byCell) {
  const own = new Float64Array(methods.count);
  byCell.forEach((value, cell) => (own[methods.ofStack[cells.stack[cell]]] += value));
  return own.map((value) => Math.max(value, 0));
}
