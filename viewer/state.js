// What is being looked at. It all lives in the URL's fragment, so a link or Back restores it.

const DEFAULTS = {
  view: "overview",
  of: "",
  unit: "",
  process: "",
  thread: "",
  class: "",
  label: "",
  from: "",
  to: "",
  app: "",
  q: "",
  invert: "",
  zoom: "",
  width: "",
  by: "",
  row: "",
  sort: "",
  classSort: "",
  pathSort: "",
  stateSort: "",
  pathsOf: "",
  color: "age",
  frame: "",
  theme: "",
};

/**
 * @typedef {typeof DEFAULTS} State
 * @typedef {keyof State} Key
 */

const KEYS = /** @type {Key[]} */ (Object.keys(DEFAULTS));

export const state = { ...DEFAULTS };

let redraw = () => {};

function readFragment() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const key of KEYS) state[key] = given.get(key) ?? DEFAULTS[key];
  redraw();
}

/** @param {() => void} listener */
export function follow(listener) {
  redraw = listener;
  addEventListener("hashchange", readFragment);
  readFragment();
}

/** @param {Partial<State>} changes */
export function link(changes) {
  const wanted = { ...state, ...changes };
  return `#${new URLSearchParams(KEYS.filter((key) => wanted[key] !== DEFAULTS[key]).map((key) => [key, wanted[key]]))}`;
}

/**
 * Like `link`, but with no filter left on.
 * @param {Partial<State>} changes
 */
export const freshLink = (changes) => link({ ...DEFAULTS, theme: state.theme, ...changes });

/**
 * @param {Partial<State>} changes
 * @param {{isSlight?: boolean}} options A slight change, such as a typed letter, is no step for Back.
 */
export function change(changes, { isSlight = false } = {}) {
  Object.assign(state, changes);
  redraw();
  try {
    history[isSlight ? "replaceState" : "pushState"](null, "", link({}));
  } catch {
    // Sandboxed frames have no history, and Safari limits its rate. The view is right without it.
  }
}

/**
 * Whether a text has what is searched for. Every text has, if nothing is.
 * @param {string} text
 */
export const isFound = (text) => text.toLowerCase().includes(state.q.trim().toLowerCase());

/** The part of the timeline that is chosen, in nanoseconds, or null for all. */
export function chosenRange() {
  const from = Number(state.from) * 1e9;
  const to = state.to === "" ? Infinity : Number(state.to) * 1e9;
  return (from > 0 || to < Infinity) && from < to ? { from, to } : null;
}

/**
 * Remembers the last result of `work` for as long as these parts of the state stay as they are.
 * @template T
 * @param {Key[]} keys
 * @param {() => T} work
 */
export function whenChanged(keys, work) {
  let seen = "";
  /** @type {T} */
  let result;
  return () => {
    const now = JSON.stringify(keys.map((key) => state[key]));
    if (now !== seen) result = work();
    seen = now;
    return result;
  };
}
