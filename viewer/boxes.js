// The boxes of a flame graph. A box finds its children when it is first drawn, so a zoom costs what is on the screen.
import { change, isFound, state } from "viewer/state.js";
/** @import { Box, Methods } from "sig/viewer.js" */

/**
 * @param {Omit<Box, "depth" | "children">} fields
 * @param {(box: Box) => Box[]} findChildren
 */
function boxOf({ name, frame, value, parent }, findChildren) {
  /** @type {Box[] | undefined} */
  let found;
  /** @type {Box} */
  const box = {
    name,
    frame,
    value,
    parent,
    depth: parent ? parent.depth + 1 : 0,
    children: () =>
      (found ??= findChildren(box).sort((one, other) => other.value - one.value || one.name - other.name)),
  };
  return box;
}

/**
 * From the callers to what they call.
 * @param {Methods} methods
 * @param {Float64Array} own
 */
export function topDown(methods, own) {
  const sums = own.slice();
  const [firstChild, sibling] = [new Int32Array(methods.count), new Int32Array(methods.count)];
  for (let entry = methods.count - 1; entry > 0; entry--) {
    if (sums[entry] === 0) continue;
    sums[methods.caller[entry]] += sums[entry];
    sibling[entry] = firstChild[methods.caller[entry]];
    firstChild[methods.caller[entry]] = entry;
  }
  /** @type {(entry: number, parent: Box | null) => Box} */
  const boxFor = (entry, parent) =>
    boxOf({ name: methods.name[entry], frame: methods.frame[entry], value: sums[entry], parent }, (box) => {
      const children = [];
      for (let child = firstChild[entry]; child; child = sibling[child]) children.push(boxFor(child, box));
      return children;
    });
  return boxFor(0, null);
}

/**
 * From where the cost is to who called that.
 * @param {Methods} methods
 * @param {Float64Array} own
 */
export function bottomUp(methods, own) {
  /** @typedef {{frame: number, value: number, next: number[], values: number[]}} Share Stacks, each at its next caller. */
  /** @type {(name: number, share: Share, parent: Box | null) => Box} */
  const boxFor = (name, { frame, value, next, values }, parent) =>
    boxOf({ name, frame, value, parent }, (box) => {
      /** @type {Map<number, Share>} */
      const shares = new Map();
      next.forEach((entry, at) => {
        if (!entry) return;
        let share = shares.get(methods.name[entry]);
        if (!share)
          shares.set(methods.name[entry], (share = { frame: methods.frame[entry], value: 0, next: [], values: [] }));
        share.value += values[at];
        share.next.push(methods.caller[entry]);
        share.values.push(values[at]);
      });
      return [...shares].map(([callerName, share]) => boxFor(callerName, share, box));
    });
  /** @type {Share} */
  const all = { frame: 0, value: 0, next: [], values: [] };
  own.forEach((value, entry) => {
    if (value === 0) return;
    all.value += value;
    all.next.push(entry);
    all.values.push(value);
  });
  return boxFor(0, all, null);
}

/**
 * The sum of the stacks that have a matching name, each counted once.
 * @param {Methods} methods
 * @param {Float64Array} own
 * @param {(name: number) => boolean} matches
 */
export function sumMatches(methods, own, matches) {
  const isWithin = new Uint8Array(methods.count);
  let sum = 0;
  for (let entry = 1; entry < methods.count; entry++) {
    isWithin[entry] = isWithin[methods.caller[entry]] || Number(matches(methods.name[entry]));
    sum += isWithin[entry] * own[entry];
  }
  return sum;
}

/**
 * The boxes from below the root down to this one.
 * @param {Box} box
 */
export function lineage(box) {
  const line = [];
  for (let at = box; at.parent; at = at.parent) line.push(at);
  return line.reverse();
}

/**
 * A zoom is kept as its names, so it holds when the measure or a filter changes.
 * @param {Box} root
 */
export function zoomedBox(root) {
  let box = root;
  for (const name of state.zoom.split(".")) {
    const child = box.children().find((candidate) => candidate.name === parseInt(name, 36));
    if (!child) break;
    box = child;
  }
  return box;
}

/** @param {Box} box */
export const zoom = (box) =>
  change({
    zoom: lineage(box)
      .map(({ name }) => name.toString(36))
      .join("."),
  });

/**
 * Whether a name has what is searched for, or null if nothing is.
 * @param {string[]} texts
 */
export function matcher(texts) {
  /** @type {boolean[]} */
  const known = [];
  return state.q.trim() ? (/** @type {number} */ name) => (known[name] ??= isFound(texts[name])) : null;
}
