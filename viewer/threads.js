// What each thread and each label did with its time.
import { cells, page, processes, texts } from "viewer/data.js";
import { figure, h } from "viewer/dom.js";
import { hasLabels } from "viewer/filters.js";
import { measureOf } from "viewer/measures.js";
import { select } from "viewer/selection.js";
import { numberColumn, table, textColumn } from "viewer/table.js";
import { STATE_COLORS, threadName } from "viewer/tracks.js";
import { percent, time } from "viewer/units.js";

/** @typedef {{name: string, all: number, states: Record<string, number>}} Row */

/**
 * @param {"threadId" | "label"} key
 * @param {(cell: number) => string} nameOf
 */
function sumStates(key, nameOf) {
  const { size, cells: chosen } = select(measureOf("time"));
  /** @type {Row[]} */
  const rows = [];
  for (const cell of chosen) {
    const row = (rows[cells[key][cell]] ??= { name: nameOf(cell), all: 0, states: {} });
    const state = texts[cells.path[cell]];
    row.all += size[cell];
    row.states[state] = (row.states[state] ?? 0) + size[cell];
  }
  return rows.filter(Boolean);
}

/**
 * @param {string} title
 * @param {"threadId" | "label"} key
 * @param {(cell: number) => string} nameOf
 */
function states(title, key, nameOf) {
  const share = (/** @type {string} */ state) => ({
    title: state,
    style: "number",
    value: (/** @type {Row} */ row) => row.states[state] ?? 0,
    show: (/** @type {Row} */ row) => [figure(row.states[state] ?? 0, (ns) => percent(ns, row.all))],
  });
  const columns = [
    textColumn(title, (/** @type {Row} */ row) => row.name, "name"),
    numberColumn("Time", (/** @type {Row} */ row) => row.all, time),
    ...Object.keys(STATE_COLORS).map(share),
  ];
  const content = () => ({ rows: sumStates(key, nameOf), columns, order: "GVL wait" });
  return table({ label: `States by ${title.toLowerCase()}`, key: "stateSort", batch: 8, content });
}

export function threadStates() {
  if (!page.time_mode.includes("wall")) return [];
  const inProcess = (/** @type {number} */ cell) =>
    threadName(cell) + (processes.length > 1 ? `, pid ${processes[cells.process[cell]].pid}` : "");
  return [
    h("h2", {}, "Where threads spend their time"),
    states("Thread", "threadId", inProcess),
    ...(hasLabels ? [states("Label", "label", (cell) => texts[cells.label[cell]])] : []),
  ];
}
