// The tab of tables.
import { codeColor } from "viewer/colors.js";
import { CODE_NAMES, frames, shortName, texts } from "viewer/data.js";
import { bar, group, h, live, searchBox, segments, swatch, toggle } from "viewer/dom.js";
import { estimate } from "viewer/errors.js";
import { caption, filters, hasLabels, lack, measurePicker } from "viewer/filters.js";
import { sitePanel } from "viewer/site.js";
import { REQUESTS, chosenMeasure, chosenUnit } from "viewer/measures.js";
import { linesOfMethod } from "viewer/method_lines.js";
import { CODE_KEYS, isOfC, isUnder, rank } from "viewer/ranking.js";
import { SELECTING, chosenSelection, select } from "viewer/selection.js";
import { isFound, link, state, whenChanged } from "viewer/state.js";
import { numberColumn, table, textColumn } from "viewer/table.js";
import { timeline } from "viewer/timeline.js";
import { capitalized, count, percent } from "viewer/units.js";
/** @import { Row } from "sig/viewer.js" */

/**
 * @typedef {import("sig/viewer.js").Column<Row>} Column
 */

const KEYS = [...CODE_KEYS, "class", "thread", ...(hasLabels ? ["label"] : [])];

function offerKeys() {
  const { keys, default_key: usual, path_title: path } = chosenMeasure();
  const options = KEYS.filter((key) => keys.includes(key)).map((key) => [key, capitalized(key)]);
  if (path) options.push(["path", capitalized(path)]);
  return { options, chosen: options.some(([key]) => key === state.by) ? state.by : usual };
}

const allRows = whenChanged([...SELECTING, "by", "app"], () =>
  rank(chosenSelection(), offerKeys().chosen, { toApp: state.app !== "", withCallees: !isOfC(offerKeys().chosen) }),
);

const isSite = () => offerKeys().chosen === "site";

/** A search of the sites for a method's whole name finds that method's lines. */
const searchedMethod = whenChanged([...SELECTING, "by", "app", "q"], () =>
  isSite() ? linesOfMethod(chosenSelection(), state.q, state.app !== "") : null,
);

/** A line is also found by part of its method's name, or by the whole of its gem's. */
const chosenRows = whenChanged([...SELECTING, "by", "app", "q"], () => {
  const bySite = isSite();
  const matches = (/** @type {Row} */ { name, frame }) =>
    isFound(name) || (bySite && (isFound(texts[frames.method[frame]]) || texts[frames.gem[frame]] === state.q));
  return searchedMethod()?.rows ?? allRows().filter(matches);
});

/** With a search, the total is of the rows that it finds, as with `--match`. */
const found = whenChanged([...SELECTING, "by", "app", "q"], () => {
  if (!state.q.trim()) return null;
  const sum = (/** @type {"size" | "count"} */ id) => chosenRows().reduce((all, row) => all + row[id], 0);
  const total = { size: sum("size"), count: sum("count") };
  return { ...chosenSelection(), total, cells: chosenRows().flatMap((row) => row.cells) };
});

/**
 * Each row leads to what it is made of.
 * @param {string} key
 * @param {Row} row
 */
function linkFrom(key, row) {
  if (key === "site") return link({ row: state.row === row.name ? "" : row.name });
  if (key === "class" || key === "thread" || key === "label") return link({ [key]: row.name, by: "", q: "" });
  return ["method", "file", "function"].includes(key) ? link({ by: "site", q: row.name, row: "" }) : null;
}

/**
 * @param {import("viewer/units.js").Unit} unit
 * @returns {Column}
 */
const amountColumn = (unit) => ({
  title: unit.title,
  style: unit === chosenUnit() ? "number" : "number minor",
  value: (row) => row[unit.id],
  show: (row) => [estimate(chosenSelection(), unit, row[unit.id], undefined, row.cells)],
});

/**
 * @param {string} key
 * @returns {Column}
 */
function calleesColumn(key) {
  const selection = searchedMethod()?.selection ?? chosenSelection();
  const [unit] = selection.measure.units;
  return {
    title: "With callees",
    style: "number minor",
    value: (row) => row.inclusive,
    show: (row) => [estimate(selection, unit, row.inclusive, isUnder(selection, key, state.app !== "", row))],
  };
}

/** @returns {Column[]} */
function requestColumns() {
  if (!REQUESTS) return [];
  const counts = new Map(rank(select(REQUESTS), "label").map((row) => [row.id, row.count]));
  const { id, format } = chosenUnit();
  const countOf = (/** @type {Row} */ row) => counts.get(row.id) ?? 0;
  const each = numberColumn("For each", (/** @type {Row} */ row) => countOf(row) && row[id] / countOf(row), format);
  return [numberColumn("Requests", countOf, count), { ...each, show: (row) => (countOf(row) ? each.show(row) : []) }];
}

/** @returns {Column[]} */
function columns() {
  const { measure } = chosenSelection();
  // A method's share of the time is of all of it, in `slotlight report` too.
  const { total } = (!measure.has_totals && found()) || chosenSelection();
  const { options, chosen: key } = offerKeys();
  const { id } = chosenUnit();
  const isCode = CODE_KEYS.includes(key);
  const holder = { site: "method", function: "library" }[key];
  const name = (/** @type {Row} */ row) => {
    const href = linkFrom(key, row);
    const text = href
      ? h("a", { href, title: row.name, "data-key": row.name }, row.shortName)
      : h("span", { title: row.name }, row.shortName);
    if (!isCode) return [text];
    const kind = frames.kind[row.frame];
    return [Object.assign(swatch(codeColor(kind)), { title: CODE_NAMES[kind] }), text];
  };
  return [
    {
      title: "Share",
      style: "share",
      value: (row) => row[id],
      show: (row) => [bar(row[id] / total[id]), percent(row[id], total[id])],
    },
    ...measure.units.map(amountColumn),
    ...(key === "label" ? requestColumns() : []),
    ...(isCode && !isOfC(key) ? [calleesColumn(key)] : []),
    {
      title: options.find(([own]) => own === key)?.[1] ?? "",
      style: "name",
      value: (row) => row.shortName,
      show: name,
    },
    ...(holder ? [textColumn("In", (/** @type {Row} */ row) => shortName(row.frame, holder), "name minor")] : []),
  ];
}

export function tableView() {
  const callers = live("hint", () => [
    searchedMethod()?.selection.isOfBuiltin &&
      `${state.q} has no source. These are the lines that call it, with only what passed through it.`,
  ]);
  const rows = table({
    label: "Rows",
    key: "sort",
    batch: 50,
    content: () => ({
      rows: chosenRows().filter((row) => row.size || row.count || row.inclusive),
      columns: columns(),
      order: chosenUnit().title,
      isCurrent: (row) => row.name === state.row,
    }),
  });
  return group(
    "view",
    group("card", filters(chosenMeasure), timeline({ isBrief: true })),
    group(
      "card",
      group("row spread", measurePicker(), group("row", toggle("Only my code", "app"), searchBox())),
      group(
        "row",
        h("span", { class: "hint" }, "By"),
        segments("Group by", offerKeys, (by) => ({ by, sort: "", row: "" })),
      ),
      caption(found),
      callers,
      lack(() => chosenRows().length === 0),
      group(
        "split",
        rows,
        sitePanel(() => searchedMethod() ?? { selection: chosenSelection(), rows: isSite() ? allRows() : [] }),
      ),
    ),
  );
}
