// The tab of flame graphs.
import { bottomUp, matcher, sumMatches, topDown, zoom, zoomedBox } from "viewer/boxes.js";
import { mergeMethods, weighMethods } from "viewer/call_tree.js";
import { codeColor } from "viewer/colors.js";
import { CODE, CODE_NAMES, frames, shortName, texts } from "viewer/data.js";
import { figure, group, h, live, refill, searchBox, swatch, toggle } from "viewer/dom.js";
import { caption, filters, lack, measurePicker } from "viewer/filters.js";
import { Flame } from "viewer/flame.js";
import { chosenMeasure, chosenUnit } from "viewer/measures.js";
import { SELECTING, chosenSelection } from "viewer/selection.js";
import { link, state, whenChanged } from "viewer/state.js";
import { timeline } from "viewer/timeline.js";
import { percent } from "viewer/words.js";

/** @typedef {import("viewer/boxes.js").Box} Box */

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

const chosenMatcher = whenChanged(["q"], () => matcher(texts));

const matchedSum = whenChanged([...SELECTING, "app", "unit", "q"], () => {
  const matches = chosenMatcher();
  return matches && sumMatches(chosenMethods(), chosenWeights(), matches);
});

/**
 * @param {Box} box
 * @returns {[string, ...string[]]}
 */
function describe(box) {
  const { format } = chosenUnit();
  const share = `${format(box.value)}, ${percent(box.value, chosenRoot().value)} of all`;
  if (!box.parent) return [nameOf(box), share];
  const own = box.children().reduce((left, child) => left - child.value, box.value);
  const kind = frames.kind[box.frame];
  const place = kind === CODE.builtin ? CODE_NAMES[kind] : `${shortName(box.frame, "file")} (${CODE_NAMES[kind]})`;
  return [nameOf(box), state.invert ? share : `${share}; ${format(own)} of it its own`, place];
}

/** @param {Box} box */
function status(box) {
  const total = chosenRoot().value;
  const inTable = link({ view: "table", by: "site", q: nameOf(box), row: "" });
  return [
    h("strong", {}, nameOf(box)),
    figure(box.value, chosenUnit().format),
    h("span", {}, percent(box.value, total)),
    box.parent && h("a", { href: inTable }, "Its lines"),
    state.zoom && h("a", { href: link({ zoom: "" }) }, "Zoom out"),
  ];
}

function legend() {
  const matched = matchedSum();
  const hasLosses = chosenRoot().value > chosenSelection().total[chosenUnit().id];
  return [
    matched !== null &&
      h(
        "strong",
        { class: "matched" },
        "Matched ",
        figure(matched, chosenUnit().format),
        `, ${percent(matched, chosenRoot().value)}`,
      ),
    hasLosses && h("span", {}, "Only gains are drawn."),
    ...CODE_NAMES.map((name, kind) => swatch(codeColor(kind), name)),
  ];
}

export function flameView() {
  const pointed = h("div", { class: "pointed", role: "status" });
  const flame = new Flame({ nameOf, colorOf, zoom, describe, point: (box) => refill(pointed, ...status(box)) });
  const graph = group("graph", group("row spread", pointed, live("row legend", legend)), flame.element);
  const update = () => {
    graph.element.hidden = chosenRoot().value === 0;
    graph.update();
    if (!graph.element.hidden) flame.show(zoomedBox(chosenRoot()), chosenMatcher());
  };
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
      { element: graph.element, update },
    ),
  );
}
