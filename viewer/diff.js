// The page of a diff: the totals, the flame graph, and the rows that changed.
import { UNITS, changeOfRow, chosenUnit, facts, isWithinError, remark, signed } from "viewer/diff_data.js";
import { diffFlame, spellChange } from "viewer/diff_flame.js";
import { figure, group, h, live, nothing, segments } from "viewer/dom.js";
import { heading, showPage, themeButton } from "viewer/frame.js";
import { isFound, whenChanged } from "viewer/state.js";
import { numberColumn, table, textColumn } from "viewer/table.js";
import { capitalized, count, counted } from "viewer/units.js";

/** @typedef {import("viewer/diff_data.js").Row} Row */

/** @param {import("viewer/diff_data.js").Side} side */
const nameOfSide = ({ processes }) =>
  processes[0].file + (processes.length > 1 ? ` (${counted(processes.length, "process")})` : "");

const title = `${nameOfSide(facts.before)} → ${nameOfSide(facts.after)}`;

function totals() {
  const units = segments(
    "Unit",
    () => ({ options: UNITS.map((unit) => [unit.id, unit.title]), chosen: chosenUnit().id }),
    (unit) => ({ unit }),
  );
  const subject = h("h2", {}, facts.filter ? `${facts.title}, only of ${facts.filter}` : facts.title);
  const total = live("row total", () => [subject, ...spellChange(changeOfRow(facts.total))]);
  const theme = themeButton();
  return group("card", group("row spread", total, group("row", units, theme)));
}

/**
 * The biggest change sorts first, whichever way it goes, unless it is within the error.
 * @param {Row} row
 */
function rank(row) {
  const change = changeOfRow(row);
  const size = Math.abs(change.after - change.before);
  return isWithinError(change) ? -1 / (1 + size) : size;
}

/** A row is found by its name on either side, or by its method's. */
const chosenRows = whenChanged(["unit", "q"], () => {
  const found = facts.rows.filter((row) => isFound([row.name, row.before.name, row.method].join("\n")));
  return facts.top ? found.sort((one, other) => rank(other) - rank(one)).slice(0, facts.top) : found;
});

function content() {
  const { format, field } = chosenUnit();
  /** @type {import("sig/viewer.js").Column<Row>[]} */
  const columns = [
    { title: "Change", value: rank, style: "number", show: (row) => [figure(row[field], signed)] },
    numberColumn("Before", (row) => row.before[field], format),
    numberColumn("After", (row) => row.after[field], format),
    textColumn(capitalized(facts.by), (row) => row.short_name ?? row.name, "name"),
    ...(facts.by === "site" ? [textColumn("Method", (/** @type {Row} */ row) => row.method, "name minor")] : []),
    textColumn("Note", (row) => remark(changeOfRow(row)), "note"),
  ];
  return { rows: chosenRows(), columns, order: "Change" };
}

function rows() {
  const note = `The table is limited to the ${count(facts.top)} biggest changes of ${count(facts.row_count)}; --top 0 has all.`;
  const lack = facts.row_count ? "No row matches the search." : "No differences.";
  return group(
    "card",
    table({ label: "Rows", key: "sort", batch: 20, content }),
    live("caption", () => [chosenRows().length === 0 && nothing(lack), facts.top > 0 && note]),
  );
}

export function start() {
  const view = group("view diff", totals(), diffFlame(), rows());
  const runtimes = new Set([facts.before, facts.after].map(({ processes }) => processes[0].runtime));
  const header = h("header", { class: "plain" }, heading(title, [...runtimes].join(" → ")));
  showPage({ title, header, warnings: facts.warnings, main: h("main", {}, view.element), draw: view.update });
}
