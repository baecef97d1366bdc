// The tab of what holds the memory, from each process's last snapshot.
import { processes, shortSite, texts } from "viewer/data.js";
import { bar, figure, group, h, live, nothing, searchBox } from "viewer/dom.js";
import { ofOneProcess, processPicker } from "viewer/filters.js";
import { rowsOf, unpackGrid } from "viewer/packing.js";
import { isProcessChosen } from "viewer/selection.js";
import { change, freshLink, isFound, link, state, whenChanged } from "viewer/state.js";
import { numberColumn, table, textColumn } from "viewer/table.js";
import { bytes, count, counted, percent, time } from "viewer/units.js";

/**
 * @typedef {Record<string, number>} Row
 * @typedef {{row: Row, children: Branch[]}} Branch
 */

/** The biggest branch starts open for as long as it has this part of the heap. */
const OPEN_SHARE = 0.1;

const [heaps, branches, classes, paths] = await Promise.all(["heaps", "branches", "classes", "paths"].map(unpackGrid));
const snapshots = rowsOf(heaps);

const chosenHeap = () => snapshots.find((heap) => isProcessChosen(heap.process)) ?? snapshots[0];

/**
 * A link to the snapshot in which a path holds the most.
 * @param {string} path
 */
export function linkToHolder(path) {
  const [most] = rowsOf(paths)
    .filter((row) => texts[row.path] === path)
    .sort((one, other) => other.bytes - one.bytes);
  return freshLink({
    view: "holders",
    ...(most && { q: path, process: processes.length > 1 ? `${most.process}` : "" }),
  });
}

/** @param {import("viewer/packing.js").Grid} grid */
const rowsOfHeap = (grid) =>
  whenChanged(["process"], () => rowsOf(grid).filter((row) => row.process === chosenHeap().process));

/**
 * @param {Row[]} rows Each is followed by its own.
 * @returns {Branch[]}
 */
function nest(rows) {
  /** @type {Branch[][]} */
  const levels = [[]];
  for (const row of rows) {
    const branch = { row, children: [] };
    levels[row.depth].push(branch);
    levels[row.depth + 1] = branch.children;
  }
  return levels[0];
}

/**
 * @param {Branch} branch
 * @param {number} place Among its siblings.
 * @returns {HTMLElement}
 */
function unfolding({ row, children }, place) {
  const whole = chosenHeap().bytes;
  const variable = texts[row.variable];
  const line = [
    h(
      "span",
      { class: "name" },
      variable && h("b", {}, `${variable} `),
      variable && "→ ",
      texts[row.name],
      row.objects > 1 && h("small", {}, ` × ${count(row.objects)}`),
    ),
    figure(row.retained, bytes),
    h("span", { class: "share" }, bar(row.retained / whole), percent(row.retained, whole)),
  ];
  if (children.length === 0) return h("div", { class: "leaf" }, ...line);
  const open = place === 0 && row.retained >= whole * OPEN_SHARE;
  return h("details", { open }, h("summary", {}, ...line), ...children.map(unfolding));
}

function summary() {
  const heap = chosenHeap();
  const { pid, offset_ns: offset } = processes[heap.process];
  return [
    `The heap of pid ${pid} at ${time(offset + heap.time)}: `,
    h("strong", {}, figure(heap.bytes, bytes)),
    ` in ${counted(heap.objects, "object")}. Each branch shows what would be freed with it.`,
    heap.unreachedBytes > 0 && ` No root reaches ${bytes(heap.unreachedBytes)}.`,
  ];
}

const sizeColumns = [
  numberColumn("Retained", (/** @type {Row} */ row) => row.retained, bytes),
  numberColumn("Bytes", (/** @type {Row} */ row) => row.bytes, bytes),
  numberColumn("Objects", (/** @type {Row} */ row) => row.objects, count),
];

/** @param {HTMLElement} pathCard Where a class's link shows its paths. */
function classTable(pathCard) {
  const all = rowsOfHeap(classes);
  const nameOf = (/** @type {Row} */ row) => texts[row.name];
  const click = () => pathCard.scrollIntoView({ block: "nearest" });
  const show = (/** @type {Row} */ row) => [
    h("a", { href: link({ pathsOf: nameOf(row), q: "" }), click }, nameOf(row)),
  ];
  const columns = [...sizeColumns, { ...textColumn("Class", nameOf, "name"), show }];
  const content = () => ({
    rows: all().filter((row) => isFound(nameOf(row))),
    columns,
    order: "Retained",
    isCurrent: (/** @type {Row} */ row) => nameOf(row) === state.pathsOf,
  });
  return table({ label: "Classes", key: "classSort", batch: 12, content });
}

function pathTable() {
  const [allPaths, allClasses] = [paths, classes].map(rowsOfHeap);
  const isChosen = (/** @type {number} */ name) => state.pathsOf === "" || texts[name] === state.pathsOf;
  const all = () => allPaths().filter((row) => isChosen(row.class));
  const show = (/** @type {Row} */ { site }) => {
    const href = link({ view: "table", of: "live", by: "site", row: texts[site], q: "", app: "" });
    return [texts[site] && h("a", { href, title: texts[site] }, shortSite(texts[site]))];
  };
  const columns = [
    ...sizeColumns,
    textColumn("Path from the root", (/** @type {Row} */ row) => texts[row.path], "name"),
    { ...textColumn("Mostly made at", (/** @type {Row} */ row) => texts[row.site], "name minor"), show },
  ];
  const found = () => all().filter((row) => isFound(texts[row.path]));
  const content = () => ({ rows: found(), columns, order: "Retained" });
  const rest = live("hint", () => {
    const total = allClasses().reduce((sum, row) => sum + (isChosen(row.name) ? row.pathCount : 0), 0);
    return [
      found().length === 0 &&
        (total === 0 ? "This heap has no objects of that class. " : "No path here matches the search. "),
      total > all().length &&
        h(
          "span",
          {},
          `The page has the ${count(all().length)} of ${counted(total, "path")} that retain the most. For all, run `,
          h("code", {}, "slotlight heap FILE --why CLASS"),
        ),
    ];
  });
  return group("paths", table({ label: "Paths", key: "pathSort", batch: 12, content }), rest);
}

function pathHeading() {
  if (state.pathsOf === "") return [h("h2", {}, "How objects are held")];
  return [
    h("h2", {}, `How ${state.pathsOf} objects are held`),
    h("button", { class: "chip", click: () => change({ pathsOf: "" }) }, "Show all classes"),
  ];
}

export function holdersView() {
  const having = snapshots.map((heap) => heap.process);
  return ofOneProcess(having, (_, who) => nothing(`${who} has no snapshot of the heap.`, "--snapshot"), heapView);
}

function heapView() {
  const tree = live("tree", () => nest(rowsOfHeap(branches)()).map(unfolding));
  const picker = processPicker(snapshots.map((heap) => heap.process));
  const pathCard = group("card", group("row spread", live("row", pathHeading), searchBox()), pathTable());
  return group(
    "view",
    group("card", group("row spread", live("caption", summary), picker), {
      ...tree,
      update: whenChanged(["process"], tree.update),
    }),
    pathCard,
    group("card", h("h2", {}, "What each class keeps alive"), classTable(pathCard.element)),
  );
}
