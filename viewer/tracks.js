// The lanes of the timeline, each as shapes in a box that is `WIDTH` by `HEIGHT`.
import { BLUE, GREEN, GREY, ORANGE, PINK, RED, SKY } from "viewer/colors.js";
import { cells, costs, duration, extent, page, placeOf, processes, texts, tracks } from "viewer/data.js";
import { h, svg } from "viewer/dom.js";
import { bytes, percent, time } from "viewer/words.js";

/**
 * @typedef {{time: number, value: number}} Point
 *
 * @typedef {object} Lane
 * @property {string} title
 * @property {string} scale What its top stands for.
 * @property {Element[]} shapes
 * @property {(time: number) => string[]} describe
 */

const WIDTH = 1000;
const HEIGHT = 100;

/** As in src/html/tracks.c. */
export const TRACK = { live: 0, allocated: 1, resident: 2, native: 3, minor: 4, major: 5 };

/** @type {Record<string, string>} */
export const STATE_COLORS = { running: GREEN, GC: RED, Slotlight: PINK, "GVL wait": SKY, blocked: `${GREY}40` };
export const PAUSE_COLORS = { "minor GC": SKY, "major GC": RED };

/** @type {Point[][][]} */
const points = processes.map(() => Object.keys(TRACK).map(() => []));
tracks.process.forEach((process, row) =>
  points[process][tracks.track[row]].push({
    time: processes[process].offset_ns + tracks.time[row],
    value: tracks.value[row],
  }),
);

/**
 * @param {number} process
 * @param {number} track
 */
export const pointsOf = (process, track) => points[process][track];

/** @param {Point[]} curve */
export const highest = (curve) => curve.reduce((most, point) => Math.max(most, point.value), 0);

/** @param {number} at */
const x = (at) => (placeOf(at) * WIDTH).toFixed(2);

/**
 * @param {number} value
 * @param {number} top
 */
const y = (value, top) => (HEIGHT - (Math.max(value, 0) / (top || 1)) * (HEIGHT - 4)).toFixed(1);

/**
 * @param {Point[]} curve
 * @param {number} at
 */
const nearest = (curve, at) =>
  curve.reduce((best, point) => (Math.abs(point.time - at) < Math.abs(best.time - at) ? point : best));

/** @typedef {(curve: Point[], top: number, color: string, opacity?: number) => Element[]} Drawing */

/** @type {Drawing} */
export function area(curve, top, color, opacity = 0.2) {
  const line = curve.map((point) => `${x(point.time)},${y(point.value, top)}`).join(" ");
  return [
    svg("path", { d: `M${x(curve[0].time)},${HEIGHT} ${line} V${HEIGHT}`, fill: color, opacity }),
    svg("path", { d: `M${line} h0`, stroke: color }),
  ];
}

/** @type {Drawing} */
export function sticks(curve, top, stroke) {
  const d = curve.map((point) => `M${x(point.time)},${HEIGHT} V${y(point.value, top)}`).join("");
  return [svg("path", { stroke, class: "sticks", d })];
}

/**
 * @param {string} title
 * @param {Element[]} shapes
 */
export const plot = (title, shapes) =>
  svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", role: "img", "aria-label": title },
    ...shapes,
  );

/**
 * A plot over the whole run, with its title, top and times.
 * @param {string} title
 * @param {string} top
 * @param {Element[]} shapes
 * @param {import("viewer/dom.js").Child} [overlay]
 */
export function chart(title, top, shapes, overlay) {
  const ends = (/** @type {string[]} */ ...pair) => h("small", {}, ...pair.map((text) => h("span", {}, text)));
  const plots = h("div", { class: "plots" }, plot(title, shapes), overlay);
  return h("figure", {}, ends(title, `up to ${top}`), plots, ends(time(extent.from), time(extent.to)));
}

/**
 * @param {string} title
 * @param {Point[]} curve
 * @param {string} color
 * @param {(value: number) => string} format
 * @param {number} interval Above 1, the curve is an estimate.
 * @returns {Lane[]}
 */
function areaLane(title, curve, color, format, interval = 1) {
  if (curve.length === 0) return [];
  const top = highest(curve);
  const [mark, ...notes] = interval > 1 ? ["~", "An estimate. Choose a range for figures with their errors."] : [""];
  const describe = (/** @type {number} */ at) => [mark + format(nearest(curve, at).value), ...notes];
  return [{ title, scale: mark + format(top), shapes: area(curve, top, color), describe }];
}

/** @param {number} process */
export const liveLane = (process) =>
  areaLane("Live heap", pointsOf(process, TRACK.live), BLUE, bytes, processes[process].interval);

/** @param {number} process */
export const residentLane = (process) => areaLane("Resident", pointsOf(process, TRACK.resident), PINK, bytes);

/** @param {number} process */
export const nativeLane = (process) => areaLane("Native", pointsOf(process, TRACK.native), GREEN, bytes, Infinity);

/** @param {number} process */
export function rateLane(process) {
  const all = pointsOf(process, TRACK.allocated);
  const start = processes[process].offset_ns;
  let before = start < extent.from && all.length > 0 ? all[0] : { time: start, value: 0 };
  // Over a shorter time, a rate says more about when the GC ran than about the program.
  const shortest = Math.min(processes[process].duration_ns, duration) / 100;
  const steps = all.flatMap((point) => {
    if (point.time - before.time < (point === all.at(-1) ? 1 : shortest)) return [];
    const value = ((point.value - before.value) / Math.max(point.time - before.time, shortest)) * 1e9;
    const step = [before.time + 1, point.time].map((at) => ({ time: at, value }));
    before = point;
    return step;
  });
  return areaLane("Allocation", steps, ORANGE, (value) => `${bytes(value)}/s`, processes[process].interval);
}

/**
 * @param {number} process
 * @returns {Lane[]}
 */
export function pauseLane(process) {
  const [minor, major] = [pointsOf(process, TRACK.minor), pointsOf(process, TRACK.major)];
  const all = [...minor, ...major];
  if (all.length === 0) return [];
  const top = highest(all);
  const describe = (/** @type {number} */ at) => {
    const pause = nearest(all, at);
    return [
      `The nearest is of a ${major.includes(pause) ? "major" : "minor"} GC: ${time(pause.value)}, at ${time(pause.time)}`,
    ];
  };
  const shapes = [...sticks(minor, top, SKY), ...sticks(major, top, RED)];
  return [{ title: "GC pauses", scale: time(top), shapes, describe }];
}

const FIRST_PERIOD = Math.floor(extent.from / page.period_ns);

/**
 * For each thread and state, its nanoseconds in each period of the timeline.
 * @param {number} process
 */
function sumStates(process) {
  /** @type {Map<string, {busy: number, states: Map<string, number[]>}>} */
  const threads = new Map();
  const { cell, period, size } = costs.time;
  cell.forEach((own, row) => {
    if (cells.process[own] !== process) return;
    const [name, state] = [texts[cells.thread[own]], texts[cells.path[own]]];
    const thread = threads.get(name) ?? { busy: 0, states: new Map() };
    const periods = thread.states.get(state) ?? [];
    const at = period[row] - 1 - FIRST_PERIOD;
    periods[at] = (periods[at] ?? 0) + size[row];
    thread.busy += state === "blocked" ? 0 : size[row];
    threads.set(name, thread);
    thread.states.set(state, periods);
  });
  return threads;
}

/**
 * @param {number} process
 * @returns {Lane[]} The busiest first.
 */
export function threadLanes(process) {
  const span = page.period_ns;
  const endOf = (/** @type {number} */ period) => (FIRST_PERIOD + period + 1) * span;
  const threads = [...sumStates(process)].sort(([, one], [, other]) => other.busy - one.busy);
  return threads.map(([title, { states }]) => {
    const present = Object.keys(STATE_COLORS).filter((state) => states.has(state));
    const spent = (/** @type {string} */ state, /** @type {number} */ period) => states.get(state)?.[period] ?? 0;
    // Threads that share a name share a lane, and can have more time than has passed.
    const whole = (/** @type {number} */ period) =>
      Math.max(
        span,
        present.reduce((sum, state) => sum + spent(state, period), 0),
      );
    const drawn = new Float64Array(Math.ceil(duration / span) + 2).fill(HEIGHT);
    const column = (/** @type {number} */ ns, /** @type {number} */ period) => {
      const [left, floor] = [x(endOf(period) - span), drawn[period].toFixed(1)];
      drawn[period] -= (ns / whole(period)) * HEIGHT;
      return `M${left},${floor} H${x(endOf(period))} V${drawn[period].toFixed(1)} H${left}z`;
    };
    const describe = (/** @type {number} */ at) => {
      const period = Math.floor(at / span) - FIRST_PERIOD;
      return present
        .filter((state) => spent(state, period))
        .map((state) => `${percent(spent(state, period), whole(period))} ${state}`);
    };
    return {
      title,
      scale: "",
      describe,
      get shapes() {
        drawn.fill(HEIGHT);
        return present.map((state) =>
          svg("path", { fill: STATE_COLORS[state], d: states.get(state)?.map(column).join("") ?? "" }),
        );
      },
    };
  });
}
