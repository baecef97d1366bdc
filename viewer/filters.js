// The controls that several views share: what is measured, and which part of it is shown.
import { cells, duration, processes, texts } from "viewer/data.js";
import { figure, fill, group, h, live, nothing, segments } from "viewer/dom.js";
import { MEASURES, chosenMeasure, chosenUnit } from "viewer/measures.js";
import { chosenSelection } from "viewer/selection.js";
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
function picker(label, key, options) {
  const list = h("select", { "aria-label": label, change: () => change({ [key]: list.value }) });
  const update = () => {
    const isListed = options.some(([value]) => value === state[key]);
    const shown = isListed || key === "process" ? options : [...options, [state[key], state[key]]];
    fill(list, ...shown.map(([value, title]) => h("option", { value, selected: value === state[key] }, title)));
    list.hidden = shown.length <= 2 && !state[key];
  };
  return { element: list, update };
}

/** @param {number[]} [among] Offers only these, and no choice of all. */
export function processPicker(among) {
  const options = (among ?? [...processes.keys()]).map((at) => [`${at}`, `pid ${processes[at].pid}`]);
  const part = picker("Process", "process", among ? options : [["", "All processes"], ...options]);
  return { ...part, update: () => (part.update(), (part.element.hidden = options.length < 2)) };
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
  const box = h("input", {
    type: "number",
    min: 0,
    step: "any",
    placeholder,
    change: () => change({ [key]: box.value }),
  });
  return { element: h("label", {}, label, box), update: () => (box.value = state[key]) };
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
