// The differential flame graph.
import { topDown } from "viewer/boxes.js";
import { isDark } from "viewer/colors.js";
import { boxes, changeOfBox, chosenUnit, facts, isWithinError, remark, signed } from "viewer/diff_data.js";
import { figure, group, h, live, nothing, searchBox, segments, swatch } from "viewer/dom.js";
import { flameGraph } from "viewer/flame.js";
import { state, whenChanged } from "viewer/state.js";
/** @import { Box } from "sig/viewer.js" */

/**
 * @typedef {import("viewer/diff_data.js").Change} Change
 */

/**
 * Orange for more and blue for less, from grey at no change. Black text can be read on each.
 * @param {number} change From -1 to 1.
 */
function changeColor(change) {
  const lightest = isDark() ? 74 : 88;
  if (change === 0) return `hsl(220 6% ${lightest}%)`;
  const depth = Math.sqrt(Math.abs(change));
  const [hue, darkest] = change > 0 ? [32, 52] : [204, 58];
  return `hsl(${hue} ${45 + 50 * depth}% ${lightest - 3 - (lightest - 3 - darkest) * depth}%)`;
}

/** @type {{id: string, title: string, weigh: (before: number, after: number) => number}[]} */
const WIDTHS = [
  { id: "", title: "Both", weigh: (before, after) => before + after },
  { id: "before", title: "Before", weigh: (before) => before },
  { id: "after", title: "After", weigh: (_, after) => after },
  { id: "change", title: "Change", weigh: (before, after) => Math.abs(after - before) },
];

const chosenWidth = () => WIDTHS.find(({ id }) => id === state.width) ?? WIDTHS[0];

/** A box's frame is its own entry. */
const methods = {
  count: boxes.name.length,
  caller: boxes.caller,
  name: boxes.name,
  frame: boxes.name.map((_, at) => at),
};

/** @param {string} side */
function ownParts(side) {
  const sums = boxes[chosenUnit().id + side];
  const own = sums.slice();
  for (let entry = 1; entry < own.length; entry++) own[boxes.caller[entry]] -= sums[entry];
  return own;
}

const chosenRoot = whenChanged(["unit", "width"], () => {
  const [before, after] = ["Before", "After"].map(ownParts);
  const { weigh } = chosenWidth();
  return topDown(
    methods,
    before.map((own, entry) => Math.max(0, weigh(own, after[entry]))),
  );
});

/** @param {Box} box */
const nameOf = (box) => facts.texts[box.name];

/** @param {Box} box */
function colorOf(box) {
  const change = changeOfBox(box.frame);
  const { before, after } = change;
  const share = (after - before) / Math.max(before, after, Math.abs(after - before), 1);
  return changeColor(isWithinError(change) ? 0 : share);
}

/**
 * @param {Box} box
 * @returns {[string, ...string[]]}
 */
function describe(box) {
  const change = changeOfBox(box.frame);
  const { format } = chosenUnit();
  const { before, after } = change;
  return [nameOf(box), `${format(before)} → ${format(after)}`, `${signed(after - before)} (${remark(change)})`];
}

/** @param {Change} change */
export function spellChange(change) {
  const { format } = chosenUnit();
  return [
    h("span", {}, figure(change.before, format), " → ", figure(change.after, format)),
    figure(change.after - change.before, signed),
    h("span", {}, remark(change)),
  ];
}

/** @param {Box} box */
const status = (box) => spellChange(changeOfBox(box.frame));

const legend = () => [
  swatch(changeColor(-1), "gone"),
  swatch(changeColor(-0.2), "less"),
  swatch(changeColor(0), facts.estimated ? "same, or within the error" : "same"),
  swatch(changeColor(0.2), "more"),
  swatch(changeColor(1), "new"),
];

export function diffFlame() {
  const widths = segments(
    "Width",
    () => ({ options: WIDTHS.map(({ id, title }) => [id, title]), chosen: chosenWidth().id }),
    (width) => ({ width }),
  );
  return group(
    "card",
    group("row spread", group("row", h("span", { class: "hint" }, "Width"), widths), searchBox()),
    live("", () => [chosenRoot().value === 0 && nothing("There is nothing to draw.")]),
    flameGraph({ root: chosenRoot, texts: facts.texts, nameOf, colorOf, describe, status, legend }),
  );
}
