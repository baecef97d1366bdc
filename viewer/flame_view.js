// The tab of flame graphs.
import { bottomUp, lineage, matcher, sumMatches, topDown } from "viewer/boxes.js";
import { mergeMethods, weighMethods } from "viewer/call_tree.js";
import { codeColor } from "viewer/colors.js";
import { CODE, CODE_NAMES, cells, frames, shortName, texts } from "viewer/data.js";
import { group, h, searchBox, swatch, toggle } from "viewer/dom.js";
import { estimate } from "viewer/errors.js";
import { caption, filters, lack, measurePicker } from "viewer/filters.js";
import { flameGraph } from "viewer/flame.js";
import { chosenMeasure, chosenUnit } from "viewer/measures.js";
import { SELECTING, chosenSelection } from "viewer/selection.js";
import { link, state, whenChanged } from "viewer/state.js";
import { timeline } from "viewer/timeline.js";
import { percent } from "viewer/units.js";
/** @import { Box } from "sig/viewer.js" */

/** @param {Box} box */
const nameOf = (box) => (box.parent ? texts[box.name] : "All");

/** @param {Box} box */
const colorOf = (box) => codeColor(box.parent ? frames.kind[box.frame] : CODE.builtin, box.name);

const chosenMethods = whenChanged(["app"], () => mergeMethods(state.app !== ""));
const chosenWeights = whenChanged([...SELECTING, "app", "unit"], () =>
  weighMethods(chosenMethods(), chosenSelection()[chosenUnit().id]),
);
const chosenRoot = whenChanged([...SELECTING, "app", "unit", "invert"], () =>
  (state.invert ? bottomUp : topDown)(chosenMethods(), chosenWeights()),
);

const matchedSum = whenChanged([...SELECTING, "app", "unit", "q"], () => {
  const matches = matcher(texts);
  return matches && sumMatches(chosenMethods(), chosenWeights(), matches);
});

/**
 * A figure with the error of the cells whose stacks pass a test.
 * @param {number} value
 * @param {(names: number[]) => boolean} test It gets a stack's names in the order in which they are drawn.
 */
function amountOf(value, test) {
  const { ofStack, caller, name } = chosenMethods();
  return estimate(chosenSelection(), chosenUnit(), value, (cell) => {
    const names = [];
    for (let entry = ofStack[cells.stack[cell]]; entry; entry = caller[entry]) names.push(name[entry]);
    return test(state.invert ? names : names.reverse());
  });
}

/** An error takes a pass over all stacks, and the pointer asks for it at each move. */
const amounts = new WeakMap();

/** @param {Box} box */
function amountOfBox(box) {
  const line = lineage(box);
  const isWithin = (/** @type {number[]} */ names) => line.every(({ name }, depth) => names[depth] === name);
  if (!amounts.has(box)) amounts.set(box, amountOf(box.value, isWithin));
  return amounts.get(box).cloneNode(true);
}

/**
 * @param {Box} box
 * @returns {[string, ...string[]]}
 */
function describe(box) {
  const share = `${amountOfBox(box).textContent}, ${percent(box.value, chosenRoot().value)} of all`;
  if (!box.parent) return [nameOf(box), share];
  const own = chosenUnit().format(box.children().reduce((left, child) => left - child.value, box.value));
  const kind = frames.kind[box.frame];
  const place = kind === CODE.builtin ? CODE_NAMES[kind] : `${shortName(box.frame, "file")} (${CODE_NAMES[kind]})`;
  const about = chosenSelection().isEstimate ? "about " : "";
  return [nameOf(box), state.invert ? share : `${share}; ${about}${own} of it its own`, place];
}

/** @param {Box} box */
const status = (box) => [
  amountOfBox(box),
  h("span", {}, percent(box.value, chosenRoot().value)),
  box.parent && h("a", { href: link({ view: "table", by: "site", q: nameOf(box), row: "" }) }, "Its lines"),
];

function legend() {
  const [matched, matches] = [matchedSum(), matcher(texts) ?? Boolean];
  const hasLosses = chosenRoot().value > chosenSelection().total[chosenUnit().id];
  return [
    matched !== null &&
      h(
        "strong",
        { class: "matched" },
        "Matched ",
        amountOf(matched, (names) => names.some(matches)),
        `, ${percent(matched, chosenRoot().value)}`,
      ),
    hasLosses && h("span", {}, "Only gains are drawn."),
    ...CODE_NAMES.map((name, kind) => swatch(codeColor(kind), name)),
  ];
}

export function flameView() {
  return group(
    "view",
    group("card", filters(chosenMeasure), timeline({ isBrief: true })),
    group(
      "card",
      group(
        "row spread",
        measurePicker(),
        group("row", toggle("Invert", "invert"), toggle("Only my code", "app"), searchBox()),
      ),
      caption(),
      lack(() => chosenRoot().value === 0),
      flameGraph({ root: chosenRoot, texts, nameOf, colorOf, describe, status, legend }),
    ),
  );
}
