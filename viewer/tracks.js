// The lanes of the timeline, each as shapes in a box that is `WIDTH` by `HEIGHT`.
import { BLUE, DISTINCT, GREEN, GREY, ORANGE, PINK, RED, SKY, YELLOW } from "viewer/colors.js";
import { cells, costs, duration, extent, page, placeOf, processes, spans, texts, tracks } from "viewer/data.js";
import { h, svg } from "viewer/dom.js";
import { bytes, count, percent, time } from "viewer/units.js";
/** @import { Child, Lane, Point } from "sig/viewer.js" */

const WIDTH = 1000;
const HEIGHT = 100;

/** As in src/html/tracks.c. */
export const TRACK = { live: 0, allocated: 1, resident: 2, native: 3, minor: 4, major: 5 };

/** @type {Record<string, string>} */
export const STATE_COLORS = { running: GREEN, GC: RED, Slotlight: PINK, "GVL wait": YELLOW, blocked: `${GREY}40` };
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
 * @param {Child} [overlay]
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

/**
 * @param {number} process
 * @returns {Lane[]}
 */
export function requestLane(process) {
  const { offset_ns: offset, requests } = processes[process];
  const own = [...spans.process.keys()].filter((row) => spans.process[row] === process);
  if (own.length === 0) return [];
  const height = HEIGHT / own.reduce((most, row) => Math.max(most, spans.lane[row] + 1), 0);
  const start = (/** @type {number} */ row) => offset + spans.start[row];
  const box = (/** @type {number} */ row) =>
    `M${x(start(row))},${spans.lane[row] * height}H${x(start(row) + spans.length[row])}h.5v${height * 0.9}H${x(start(row))}z`;
  const shapes = DISTINCT.map((fill, color) => {
    const rows = own.filter((row) => spans.label[row] % DISTINCT.length === color);
    return svg("path", { fill, d: rows.map(box).join("") });
  });
  const describe = (/** @type {number} */ at) =>
    own
      .filter((row) => start(row) - duration / WIDTH <= at && at <= start(row) + spans.length[row] + duration / WIDTH)
      .sort((one, other) => spans.length[other] - spans.length[one])
      .slice(0, 5)
      .map((row) => `${texts[spans.label[row]]}: ${time(spans.length[row])}`);
  const title = own.length < requests ? "Slowest requests" : "Requests";
  return [{ title, scale: count(own.length), shapes, describe }];
}

/** @type {Record<string, number[]>} */
const namesakes = {};
const nameKey = (/** @type {number} */ cell) => `${cells.process[cell]} ${cells.thread[cell]}`;
for (const cell of new Map(Array.from(costs.time.cell, (cell) => [cells.threadId[cell], cell])).values())
  (namesakes[nameKey(cell)] ??= []).push(cells.threadId[cell]);

/**
 * A cell's thread, with a number if others of its process have that name.
 * @param {number} cell
 */
export function threadName(cell) {
  const ids = namesakes[nameKey(cell)];
  const number = ids.filter((id) => id <= cells.threadId[cell]).length;
  return texts[cells.thread[cell]] + (ids.length > 1 ? ` #${number}` : "");
}

const FIRST_PERIOD = Math.floor(extent.from / page.period_ns);

/**
 * For each thread and state, its nanoseconds in each period of the timeline.
 * @param {number} process
 */
function sumStates(process) {
  /** @type {Map<number, {cell: number, busy: number, states: Map<string, number[]>}>} */
  const threads = new Map();
  const { cell, period, size } = costs.time;
  cell.forEach((own, row) => {
    if (cells.process[own] !== process) return;
    const [id, state] = [cells.threadId[own], texts[cells.path[own]]];
    const thread = threads.get(id) ?? { cell: own, busy: 0, states: new Map() };
    const periods = thread.states.get(state) ?? [];
    const at = period[row] - 1 - FIRST_PERIOD;
    periods[at] = (periods[at] ?? 0) + size[row];
    thread.busy += state === "blocked" ? 0 : size[row];
    threads.set(id, thread);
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
  return threads.map(([, { cell, states }]) => {
    const present = Object.keys(STATE_COLORS).filter((state) => states.has(state));
    const spent = (/** @type {string} */ state, /** @type {number} */ period) => states.get(state)?.[period] ?? 0;
    const drawn = new Float64Array(Math.ceil(duration / span) + 2).fill(HEIGHT);
    const column = (/** @type {number} */ ns, /** @type {number} */ period) => {
      const [left, floor] = [x(endOf(period) - span), drawn[period].toFixed(1)];
      drawn[period] -= (ns / span) * HEIGHT;
      return `M${left},${floor} H${x(endOf(period))} V${drawn[period].toFixed(1)} H${left}z`;
    };
    const describe = (/** @type {number} */ at) => {
      const period = Math.floor(at / span) - FIRST_PERIOD;
      return present
        .filter((state) => spent(state, period))
        .map((state) => `${percent(spent(state, period), span)} ${state}`);
    };
    return {
      title: threadName(cell),
      thread: texts[cells.thread[cell]],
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
