// The controls that several views share: what is measured, and which part of it is shown.
import { cells, duration, processes, texts } from "viewer/data.js";
import { figure, group, h, live, nothing, refill, segments } from "viewer/dom.js";
import { MEASURES, chosenMeasure, chosenUnit } from "viewer/measures.js";
import { chosenSelection, isProcessChosen } from "viewer/selection.js";
import { change, chosenRange, state } from "viewer/state.js";
import { count, time } from "viewer/words.js";

/** @typedef {import("viewer/dom.js").Part} Part */

/** More would make a list that is slow and of no use. A table by thread links to each. */
const THREADS_LISTED = 500;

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
  const options = processes.map(({ pid }, at) => [
    `${at}`,
    `pid ${pid}${having?.includes(at) === false ? " (none)" : ""}`,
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

function threadPicker() {
  const names = [...new Set(cells.thread)].filter(Boolean).slice(0, THREADS_LISTED);
  return picker("Thread", "thread", [["", "All threads"], ...names.map((id) => [texts[id], texts[id]])]);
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
  if (to <= 0) return "The run starts at 0 s, after this range.";
  return from * 1e9 >= duration && `The run ends at ${time(duration)}, before this range.`;
}

export function rangeControls() {
  const clear = () => change({ from: "", to: "" });
  return group(
    "row range",
    limit("From", "from", 0),
    limit("to", "to", duration),
    h("span", {}, "s"),
    live("row", () => [
      state.from || state.to
        ? h("button", { class: "chip", click: clear }, "Whole run")
        : h("span", { class: "hint" }, "or drag over the timeline"),
    ]),
    live("problem", () => [rangeProblem() && h("span", { role: "alert" }, rangeProblem())]),
  );
}

export function filters() {
  const classChip = live("row", () => [
    state.class &&
      h(
        "button",
        { class: "chip", title: "Show all classes", click: () => change({ class: "" }) },
        `Only ${state.class} ×`,
      ),
  ]);
  return group("row spread", rangeControls(), group("row", classChip, processPicker(), threadPicker()));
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

/** Says what the figures are, and what they add up to. */
export function caption() {
  return live("caption", () => {
    const { measure, total, span, isEstimate, errors } = chosenSelection();
    const [size, things] = measure.units;
    const range = chosenRange();
    if (measure.flag) return [];
    return [
      `${(range && measure.meaningInRange) || measure.meaning}: `,
      h("strong", {}, figure(total.size, size.format)),
      " in ",
      h("strong", {}, figure(total.count, count)),
      ` ${things.title.toLowerCase()}.`,
      span &&
        measure.subject === "objects" &&
        ` Objects are counted at GCs, so this is from ${time(span.from)} to ${time(span.to)}.`,
      range && !measure.meaningInRange && " This is of the whole run; a range does not narrow it.",
      isEstimate &&
        ` These are estimates from a sample${errors ? "" : "; slotlight report has their errors for the whole run"}.`,
    ];
  });
}

/** @param {() => boolean} isEmpty */
export function lack(isEmpty) {
  return live("lack", () => {
    const { title, flag } = chosenMeasure();
    if (flag) return [nothing(`This recording has nothing for ${title}.`, flag)];
    const isNarrowed = chosenRange() || state.thread || state.class || state.process || state.q;
    return [isEmpty() && nothing(isNarrowed ? "Nothing is left within these filters." : "There was none.")];
  });
}
