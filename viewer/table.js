// A table that sorts by any column, and shows its rows a batch at a time.
import { figure, h, live } from "viewer/dom.js";
import { change, state } from "viewer/state.js";
import { count } from "viewer/units.js";
/** @import { Column } from "sig/viewer.js" */

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => number} value
 * @param {(value: number) => string} format
 * @returns {Column<Row>}
 */
export const numberColumn = (title, value, format) => ({
  title,
  value,
  style: "number",
  show: (row) => [figure(value(row), format)],
});

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => string} value
 * @param {string} style
 * @returns {Column<Row>}
 */
export const textColumn = (title, value, style) => ({ title, value, style, show: (row) => [value(row)] });

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>} column
 * @param {boolean} isReversed
 */
function sorted(rows, column, isReversed) {
  const keyed = rows.map((row) => ({ row, value: column.value(row) }));
  const sign = (isReversed ? -1 : 1) * (typeof keyed[0]?.value === "number" ? -1 : 1);
  return keyed
    .sort((one, other) => sign * (Number(one.value > other.value) - Number(one.value < other.value)))
    .map(({ row }) => row);
}

/**
 * @template Row
 * @param {object} options
 * @param {string} options.label
 * @param {"sort" | "classSort" | "pathSort" | "stateSort"} options.key Where the state has its order.
 * @param {number} options.batch
 * @param {() => {rows: Row[], columns: Column<Row>[], order: string, isCurrent?: (row: Row) => boolean}} options.content
 */
export function table({ label, key, batch, content }) {
  let shown = batch;
  const showMore = () => {
    shown *= 4;
    part.update();
  };
  const part = live("table", () => {
    const { rows, columns, order, isCurrent } = content();
    if (rows.length === 0) return [];
    const find = (/** @type {string} */ title) => columns.find((column) => column.title === title);
    const chosen = find(state[key].replace(/^-/, "")) ?? find(order) ?? columns[0];
    const isReversed = state[key].startsWith("-");
    const heading = (/** @type {Column<Row>} */ column) => {
      const isFalling = (typeof column.value(rows[0]) === "number") !== isReversed;
      const click = () => change({ [key]: column === chosen && !isReversed ? `-${column.title}` : column.title });
      const attributes = {
        class: column.style ?? false,
        "aria-sort": column === chosen && (isFalling ? "descending" : "ascending"),
      };
      return h("th", attributes, h("button", { click, "data-key": column.title }, column.title));
    };
    const line = (/** @type {Row} */ row) =>
      h(
        "tr",
        { "aria-current": isCurrent?.(row) ?? false },
        ...columns.map((column) => h("td", { class: column.style ?? false }, ...column.show(row))),
      );
    const body = h("tbody", {}, ...sorted(rows, chosen, isReversed).slice(0, shown).map(line));
    return [
      h("table", { "aria-label": label }, h("thead", {}, h("tr", {}, ...columns.map(heading))), body),
      rows.length > shown &&
        h("button", { class: "chip", "data-key": "more", click: showMore }, `Show more of ${count(rows.length)} rows`),
    ];
  });
  return part;
}
