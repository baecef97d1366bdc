// What the tables show of one site: its source, what it made and how it was reached.
import { cells, frames, stacks, shortName, texts } from "viewer/data.js";
import { h, live } from "viewer/dom.js";
import { estimate } from "viewer/errors.js";
import { chosenUnit } from "viewer/measures.js";
import { isPacked, unpackGrid } from "viewer/packing.js";
import { rank } from "viewer/ranking.js";
import { link, state } from "viewer/state.js";
import { capitalized, counted } from "viewer/units.js";
/** @import { Row, Selection } from "sig/viewer.js" */

const CONTEXT_LINES = 6;
const PARTS_SHOWN = 5;
const FRAMES_SHOWN = 40;

const lines = isPacked("lines") ? await unpackGrid("lines") : null;

/**
 * @param {Row} row
 * @param {Selection} selection
 */
const amountOf = (row, selection) => estimate(selection, chosenUnit(), row[chosenUnit().id], undefined, row.cells);

/**
 * @param {Row} site
 * @param {Row[]} sites
 * @param {Selection} selection
 */
function source(site, sites, selection) {
  if (!lines)
    return h(
      "p",
      { class: "hint" },
      "For the source lines, write the page with ",
      h("code", {}, "slotlight html --source"),
    );
  const [file, line] = [frames.file[site.frame], frames.line[site.frame]];
  const byLine = new Map(
    sites.filter((row) => frames.file[row.frame] === file).map((row) => [frames.line[row.frame], row]),
  );
  const shown = [];
  for (let at = lines.file.indexOf(file); lines.file[at] === file; at++) {
    if (Math.abs(lines.line[at] - line) > CONTEXT_LINES) continue;
    const own = byLine.get(lines.line[at]);
    const amount = h("td", { class: "number" }, !!own?.cell && amountOf(own, selection));
    const text = h("td", { class: "code" }, texts[lines.text[at]].replaceAll("\t", "    "));
    shown.push(h("tr", { "aria-current": lines.line[at] === line }, amount, h("th", {}, `${lines.line[at]}`), text));
  }
  if (shown.length === 0) return h("p", { class: "hint" }, "Its source was not found when the page was written.");
  return h("div", { class: "source", tabindex: 0 }, h("table", { "aria-label": "Source" }, ...shown));
}

/**
 * @param {Row} site
 * @param {Selection} selection
 */
function parts(site, selection) {
  const { id } = chosenUnit();
  const key = ["class", "function"].find((own) => selection.measure.keys.includes(own));
  if (!key && !selection.measure.path_title) return [];
  const rows = rank({ ...selection, cells: site.cells }, key ?? "path");
  const item = (/** @type {Row} */ row) => h("li", {}, h("span", {}, row.name), amountOf(row, selection));
  const title = key === "class" ? "Classes" : `${capitalized(key ?? selection.measure.path_title)}s`;
  const biggest = rows.sort((one, other) => other[id] - one[id]).slice(0, PARTS_SHOWN);
  return [h("h4", {}, title), h("ul", {}, ...biggest.map(item))];
}

/** @param {Row} site */
function biggestStack(site) {
  const path = [];
  for (let stack = cells.stack[site.cell]; stack; stack = stacks.callers[stack]) path.push(stacks.frame[stack]);
  const item = (/** @type {number} */ frame) => {
    const [method, place] = [texts[frames.method[frame]], shortName(frame, "site")];
    return h("li", {}, h("span", {}, method), place !== method && h("small", {}, place));
  };
  return [
    h("h4", {}, "Its biggest stack"),
    h("ol", {}, ...path.slice(0, FRAMES_SHOWN).map(item)),
    path.length > FRAMES_SHOWN &&
      h("p", { class: "hint" }, `And ${counted(path.length - FRAMES_SHOWN, "more frame")}.`),
  ];
}

/** @param {() => {selection: Selection, rows: Row[]}} sites */
export function sitePanel(sites) {
  return live("panel", () => {
    const { selection, rows } = sites();
    const site = rows.find((row) => row.name === state.row);
    if (!site) return [];
    const inFlame = link({ view: "flame", q: texts[frames.method[site.frame]], zoom: "" });
    const links = h(
      "div",
      { class: "row" },
      h("a", { href: inFlame }, "In the flame graph"),
      h("a", { href: link({ row: "" }) }, "Close"),
    );
    return [
      h("div", { class: "row spread" }, h("h3", {}, site.shortName), links),
      source(site, rows, selection),
      ...(site.cell ? [...parts(site, selection), ...biggestStack(site)] : []),
    ];
  });
}
