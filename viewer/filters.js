// The controls that several views share: what is measured, and which part of it is shown.
import { cells, extent, processes, texts } from "viewer/data.js";
import { group, h, live, nothing, refill, segments } from "viewer/dom.js";
import { estimate } from "viewer/errors.js";
import { MEASURES, chosenMeasure, chosenUnit, meaningOf } from "viewer/measures.js";
import { chosenSelection, isProcessChosen } from "viewer/selection.js";
import { change, chosenRange, state } from "viewer/state.js";
import { capitalized, time } from "viewer/units.js";
/** @import { Measure, Selection } from "sig/viewer.js" */

/**
 * @typedef {import("viewer/dom.js").Part} Part
 */

/** More would make a list that is slow and of no use. A table by thread or label links to each. */
const NAMES_LISTED = 500;

/** Checkpoints are about 100 ms apart, and a busy machine delays them. */
const NOTABLE_SPREAD = 3e8;

export const hasLabels = cells.label.some((label) => label && texts[label] !== "(no label)");

/**
 * @param {string} label
 * @param {import("viewer/state.js").Key} key
 * @param {string[][]} options Each is a value and its title.
 * @returns {Part}
 */
function picker(label, key, options, chosen = () => state[key]) {
  const list = h("select", { "aria-label": label, change: () => change({ [key]: list.value }) });
  const update = () => {
    const isListed = options.some(([value]) => value === state[key]);
    const shown = isListed || key === "process" ? options : [...options, [state[key], state[key]]];
    refill(list, ...shown.map(([value, title]) => h("option", { value }, title)));
    const at = Math.max(
      0,
      shown.findIndex(([value]) => value === chosen()),
    );
    if (list.selectedIndex !== at) list.selectedIndex = at;
    list.hidden = shown.length <= 2 && !state[key];
  };
  return { element: list, update };
}

/**
 * The process that a view of one process is about: the chosen one, or else the first that has the view's data.
 * @param {number[]} having
 */
export const soleProcess = (having) => [...having, ...processes.keys()].find(isProcessChosen) ?? 0;

/** @param {number[]} [having] For a view of one process, those that have its data. */
export function processPicker(having) {
  const options = processes.map(({ pid, title }, at) => [
    `${at}`,
    `${title}, pid ${pid}${having?.includes(at) === false ? " (none)" : ""}`,
  ]);
  const part = having
    ? picker("Process", "process", options, () => `${soleProcess(having)}`)
    : picker("Process", "process", [["", "All processes"], ...options]);
  return { ...part, update: () => (part.update(), (part.element.hidden = options.length < 2)) };
}

/**
 * Shows a view of one process, or else why that process has nothing for it.
 * @param {number[]} having
 * @param {(process: number, subject: string) => HTMLElement} explain
 * @param {() => Part} create
 * @returns {Part}
 */
export function ofOneProcess(having, explain, create) {
  const reason = live("lack", () => {
    const process = soleProcess(having);
    return [explain(process, processes.length > 1 ? `Pid ${processes[process].pid}` : "This recording")];
  });
  const lacking = group("card", group("row end", processPicker(having)), reason);
  const element = h("div");
  /** @type {Part | undefined} */
  let view;
  const update = () => {
    const part = having.includes(soleProcess(having)) ? (view ??= create()) : lacking;
    const wasPicking = document.activeElement?.matches("main select");
    const isSwapped = element.firstChild !== part.element;
    if (isSwapped) element.replaceChildren(part.element);
    part.update();
    if (isSwapped && wasPicking) element.querySelector("select")?.focus();
  };
  return { element, update };
}

/** @param {"thread" | "label"} key */
function namePicker(key) {
  const names = [...new Set(cells[key])].filter(Boolean).slice(0, NAMES_LISTED);
  return picker(capitalized(key), key, [["", `All ${key}s`], ...names.map((id) => [texts[id], texts[id]])]);
}

/**
 * @param {string} label
 * @param {"from" | "to"} key
 * @param {number} otherwise In nanoseconds.
 * @returns {Part}
 */
function limit(label, key, otherwise) {
  const placeholder = `${Number((otherwise / 1e9).toPrecision(3))}`;
  let isTyping = false;
  // Each key takes effect. A redraw on leaving the box would move what is being clicked from under the pointer.
  const input = () => {
    change({ [key]: box.validity.badInput ? "?" : box.value }, { isSlight: isTyping });
    isTyping = true;
  };
  const box = h("input", { type: "number", min: 0, step: "any", placeholder, input, change: () => (isTyping = false) });
  const update = () => {
    const shown = box.validity.badInput ? "?" : box.value;
    if (shown !== state[key]) box.value = Number.isFinite(Number(state[key])) ? state[key] : "";
  };
  return { element: h("label", {}, label, box), update };
}

/** What is wrong with the times that were typed, if anything. */
function rangeProblem() {
  const [from, to] = [Number(state.from), Number(state.to || Infinity)];
  if (Number.isNaN(from + to)) return "A time must be a number of seconds, so this is the whole run.";
  if (from >= to) return "From must be before To, so this is the whole run.";
  if (to * 1e9 <= extent.from) return `The run starts at ${time(extent.from)}, after this range.`;
  return from * 1e9 >= extent.to && `The run ends at ${time(extent.to)}, before this range.`;
}

export function rangeControls() {
  const clear = () => change({ from: "", to: "" });
  return group(
    "row range",
    limit("From", "from", extent.from),
    limit("to", "to", extent.to),
    h("span", {}, "s"),
    live("row", () => [
      state.from || state.to
        ? h("button", { class: "chip", click: clear }, "Whole run")
        : h("span", { class: "hint" }, "or drag over the timeline"),
    ]),
    live("problem", () => [rangeProblem() && h("span", { role: "alert" }, rangeProblem())]),
  );
}

/**
 * A filter shows only where it narrows something.
 * @param {() => Measure} [measure] The view's one, if it has only one.
 */
export function filters(measure) {
  const clearClass = () => change({ class: "" });
  const classChip = live("row", () => [
    state.class &&
      measure?.().keys.includes("class") !== false &&
      h("button", { class: "chip", title: "Show all classes", click: clearClass }, `Only ${state.class} ×`),
  ]);
  const range = rangeControls();
  const update = () => {
    range.element.style.visibility = measure?.().timing === "whole run" ? "hidden" : "";
    range.update();
  };
  const pickers = group("row", classChip, processPicker(), namePicker("thread"), namePicker("label"));
  return group("row spread", { element: range.element, update }, pickers);
}

export function measurePicker() {
  const offer = (/** @type {{id: string, title: string}[]} */ all, /** @type {{id: string}} */ chosen) => ({
    options: all.map(({ id, title }) => [id, title]),
    chosen: chosen.id,
  });
  return group(
    "row",
    segments(
      "Measure",
      () => offer(MEASURES, chosenMeasure()),
      (of) => ({ of, sort: "" }),
    ),
    segments(
      "Unit",
      () => offer(chosenMeasure().units, chosenUnit()),
      (unit) => ({ unit, sort: "" }),
    ),
  );
}

/**
 * Says how the range that was used differs from the one that was chosen.
 * @param {Selection} selection
 */
function describeRange({ measure, range }) {
  const chosen = chosenRange();
  if (!chosen || !range) return [chosen && " This is of the whole run; a range does not narrow it."];
  const [from, to] = [Math.max(range.from, extent.from), Math.min(range.to, extent.to)];
  const isMoved = Math.abs(range.from - chosen.from) >= 1 || Math.abs(to - Math.min(chosen.to, extent.to)) >= 1;
  const spread = processes.reduce(
    (most, own, at) => (isProcessChosen(at) ? Math.max(most, own.longest_spread_ns) : most),
    0,
  );
  return [
    isMoved && from < to && ` This is from ${from / 1e9} s to ${Number((to / 1e9).toFixed(3))} s.`,
    measure.timing === "flow" &&
      measure.keys.includes("class") &&
      spread > NOTABLE_SPREAD &&
      ` Some objects are timed only to within ${time(spread)}, and spread evenly over that.`,
  ];
}

/**
 * Says what the figures are, and what they add up to.
 * @param {() => Selection | null} [found] The part that a search finds.
 */
export function caption(found) {
  return live("caption", () => {
    const selection = found?.() ?? chosenSelection();
    const { measure, isEstimate, total } = selection;
    const [size, things] = measure.units.map((unit) => h("strong", {}, estimate(selection, unit, total[unit.id])));
    if (measure.flag) return [];
    return [
      `${meaningOf(measure)}: `,
      size,
      " in ",
      things,
      ` ${measure.units[1].title.toLowerCase()}${found?.() ? ", in the rows that match" : ""}.`,
      ...describeRange(selection),
      isEstimate && " These are estimates from a sample; ± is the 95% interval.",
      isEstimate && measure.noun === "object" && " Rare big objects can be missed.",
    ];
  });
}

/** @param {() => boolean} isEmpty */
export function lack(isEmpty) {
  return live("lack", () => {
    const { title, flag } = chosenMeasure();
    if (flag) return [nothing(`This recording has nothing for ${title}.`, flag)];
    const isNarrowed = chosenRange() || state.thread || state.class || state.label || state.process || state.q;
    return [isEmpty() && nothing(isNarrowed ? "Nothing is left within these filters." : "There was none.")];
  });
}
