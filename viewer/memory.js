// What the resident memory of the biggest chosen process is made of, as a stacked chart.
import { costs, page, processes } from "viewer/data.js";
import { h, live, swatch } from "viewer/dom.js";
import { isProcessChosen } from "viewer/selection.js";
import { freshLink } from "viewer/state.js";
import { TRACK, area, chart, highest, pointsOf } from "viewer/tracks.js";
import { bytes } from "viewer/units.js";

/** @param {number} process */
function draw(process) {
  const { history, title } = processes[process];
  let curve = history.time_ns.map((time) => ({ time, value: 0 }));
  const layers = page.memory_parts.map(({ name, title, measure }, index) => {
    curve = curve.map(({ time, value }, at) => ({ time, value: value + history[name][at] }));
    const color = `hsl(${index * 137} ${measure ? 65 : 25}% 58%)`;
    const last = history[name][curve.length - 1];
    const href = freshLink({ view: "table", of: measure, process: `${process}` });
    const key = h(costs[measure] ? "a" : "span", { href, title }, swatch(color, `${name} ${bytes(last)}`));
    return { curve, color, key: history[name].some((size) => size > 1e5) && key };
  });
  const top = highest(curve);
  const shapes = layers.reverse().flatMap((layer) => area(layer.curve, top, layer.color, 1));
  return [
    chart(`Resident memory of ${title}`, bytes(top), shapes),
    h("div", { class: "row legend" }, ...layers.map(({ key }) => key)),
  ];
}

export const memory = () =>
  live("card memory", () => {
    const sizes = processes.map((_, at) => +isProcessChosen(at) * highest(pointsOf(at, TRACK.resident)));
    return sizes.some(Boolean) ? draw(sizes.indexOf(Math.max(...sizes))) : [];
  });
