// Each process's lanes over one axis. Dragging over them chooses the range.
import { duration, extent, page, placeOf, processes } from "viewer/data.js";
import { group, h, live, nothing, swatch } from "viewer/dom.js";
import { chosenMeasure } from "viewer/measures.js";
import { isProcessChosen } from "viewer/selection.js";
import { change, chosenRange, state, whenChanged } from "viewer/state.js";
import { hideTooltip, showTooltip } from "viewer/tooltip.js";
import { PAUSE_COLORS, STATE_COLORS, plot } from "viewer/tracks.js";
import { liveLane, nativeLane, pauseLane, rateLane, requestLane, residentLane, threadLanes } from "viewer/tracks.js";
import { counted, time } from "viewer/units.js";
/** @import { Lane } from "sig/viewer.js" */

const PROCESSES_SHOWN = 6;
const PROCESSES_IN_BRIEF = 3;
const THREADS_SHOWN = 8;
const SHORTEST_DRAG = 4;

/** @param {number} process */
const chosenThreadLanes = (process) =>
  threadLanes(process).filter((lane) => !state.thread || lane.thread === state.thread);

/**
 * The one lane that bears most on the view.
 * @param {number} process
 */
function briefLane(process) {
  /** @type {Record<string, (process: number) => Lane[]>} */
  const choices = { allocated: rateLane, gc: pauseLane, time: chosenThreadLanes };
  const { id, noun } = chosenMeasure();
  const fitting = state.view === "heap" ? pauseLane : (choices[id] ?? (noun === "block" ? nativeLane : liveLane));
  return fitting(process)[0] ?? residentLane(process)[0];
}

function axis() {
  const rough = duration / 5;
  const units = [1e3, 1e6, 1e9, 60e9, 3600e9];
  const at = Math.max(
    0,
    units.findLastIndex((unit) => unit <= rough * (unit === 1e9 ? 10 : 1)),
  );
  const power = 10 ** Math.floor(Math.log10(rough / units[at]));
  const step = power * ([1, 2, 5].find((factor) => factor * power * units[at] >= rough * 0.7) ?? 10);
  const [first, end] = [extent.from, extent.from + duration * 0.9].map((ns) => Math.ceil(ns / (step * units[at])));
  const ticks = Array.from({ length: end - first }, (_, tick) => (first + tick) * step);
  const name = ["µs", "ms", "s", "min", "h"][at];
  const mark = (/** @type {number} */ tick) =>
    h("span", { style: `left: ${100 * placeOf(tick * units[at])}%` }, `${Number(tick.toPrecision(6))} ${name}`);
  return h("div", { class: "axis" }, ...ticks.map(mark));
}

/** @param {{isBrief: boolean, shows?: (process: number) => boolean, playhead?: HTMLElement}} options */
export function timeline({ isBrief, shows = isProcessChosen, playhead }) {
  /** @type {WeakMap<Element, Lane>} */
  const lanesOf = new WeakMap();

  const draw = (/** @type {Lane} */ lane, title = lane.title) => {
    const label = h("div", { title }, h("span", {}, title), lane.scale && h("small", {}, lane.scale));
    const element = h("div", { class: lane.scale || isBrief ? "lane" : "lane thin" }, label, plot(title, lane.shapes));
    lanesOf.set(element, lane);
    return element;
  };

  const drawProcess = (/** @type {number} */ process) => {
    const { pid, title, duration_ns: length, complete } = processes[process];
    if (isBrief) {
      const lane = briefLane(process);
      return [lane && draw(lane, processes.length > 1 ? `${title}, pid ${pid}: ${lane.title}` : lane.title)];
    }
    const threads = chosenThreadLanes(process);
    const about = ` ${title}, ${time(length)}${complete ? "" : ", incomplete"}`;
    return [
      processes.length > 1 && h("h3", {}, `pid ${pid}`, h("small", {}, about)),
      ...[liveLane, nativeLane, residentLane, rateLane, pauseLane, requestLane]
        .flatMap((find) => find(process))
        .map((lane) => draw(lane)),
      ...threads.slice(0, THREADS_SHOWN).map((lane) => draw(lane)),
      threads.length > THREADS_SHOWN &&
        h(
          "p",
          { class: "hint" },
          `And ${counted(threads.length - THREADS_SHOWN, "quieter thread")}; choose one above.`,
        ),
    ];
  };

  const lanes = live("lanes", () => {
    const chosen = [...processes.keys()].filter(shows);
    const room = isBrief ? PROCESSES_IN_BRIEF : PROCESSES_SHOWN;
    const drawn = chosen.slice(0, room).flatMap(drawProcess);
    return [
      ...drawn,
      drawn.some(Boolean) ? axis() : nothing("Nothing happened that the timeline could show."),
      chosen.length > room &&
        h("p", { class: "hint" }, `And ${counted(chosen.length - room, "more process")}; choose one above.`),
    ];
  });

  const brush = h("div", { class: "brush" });
  const overlay = h("div", { class: "overlay" }, brush, playhead);
  const shade = (/** @type {{from: number, to: number} | null} */ range) => {
    brush.hidden = !range;
    if (range)
      Object.assign(brush.style, { left: `${100 * placeOf(range.from)}%`, right: `${100 - 100 * placeOf(range.to)}%` });
  };
  const timeAt = (/** @type {number} */ clientX) => {
    const { left, width } = overlay.getBoundingClientRect();
    return extent.from + Math.max(0, Math.min(1, (clientX - left) / width)) * duration;
  };

  /** @type {number | null} */
  let pressedAt = null;
  const dragged = (/** @type {PointerEvent} */ event) => {
    if (pressedAt === null || Math.abs(event.clientX - pressedAt) < SHORTEST_DRAG) return null;
    return { from: timeAt(Math.min(pressedAt, event.clientX)), to: timeAt(Math.max(pressedAt, event.clientX)) };
  };
  overlay.onpointerdown = (event) => {
    if (event.button !== 0) return;
    pressedAt = event.clientX;
    overlay.setPointerCapture(event.pointerId);
  };
  overlay.onpointermove = (event) => {
    const range = dragged(event);
    const lane = document
      .elementsFromPoint(event.clientX, event.clientY)
      .flatMap((under) => lanesOf.get(under) ?? [])[0];
    const at = timeAt(event.clientX);
    overlay.style.setProperty("--pointer", `${100 * placeOf(at)}%`);
    if (pressedAt !== null) shade(range);
    if (range) showTooltip(event, `${time(range.from)} to ${time(range.to)}`);
    else if (lane) showTooltip(event, `${lane.title}, at ${time(at)}`, ...lane.describe(at));
    else hideTooltip();
  };
  overlay.onpointerup = (event) => {
    const range = dragged(event);
    const wasPressed = pressedAt !== null;
    pressedAt = null;
    const seconds = (/** @type {number} */ ns) => `${(Math.round(ns / page.period_ns) * page.period_ns) / 1e9}`;
    const to = range && range.to < extent.to ? seconds(Math.max(range.to, range.from + page.period_ns)) : "";
    if (range) change({ from: seconds(range.from), to, frame: "" });
    else if (wasPressed && chosenRange()) change({ from: "", to: "" });
  };
  overlay.onpointercancel = () => {
    pressedAt = null;
    shade(chosenRange());
  };
  overlay.onpointerleave = hideTooltip;

  const redraw = whenChanged(isBrief ? ["process", "thread", "of"] : ["process", "thread"], lanes.update);
  const isIgnored = () => isBrief && !playhead && chosenMeasure().timing === "whole run";
  const plots = h("div", { class: "plots" }, lanes.element, overlay);
  return group(
    isBrief ? "timeline brief" : "timeline",
    { element: plots, update: () => (redraw(), shade(isIgnored() ? null : chosenRange())) },
    ...(isBrief ? [] : [legend()]),
  );
}

function legend() {
  const hasTime = page.time_mode !== "off";
  const hasObjects = processes.some((process) => process.interval);
  const needs = (/** @type {string} */ lanes, /** @type {string} */ flag) =>
    h("span", {}, `${lanes} need `, h("code", {}, flag));
  const colors = Object.entries(PAUSE_COLORS);
  const states = hasTime ? Object.entries(STATE_COLORS) : [];
  return h(
    "div",
    { class: "row legend" },
    h("span", {}, "Pauses:"),
    ...colors.map(([name, color]) => swatch(color, name)),
    hasTime ? h("span", {}, "Threads:") : needs("Thread states", "--time wall"),
    ...states.map(([name, color]) => swatch(color, name)),
    !hasObjects && needs("Live heap and allocation", "--alloc exact"),
  );
}
