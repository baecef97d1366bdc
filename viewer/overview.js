// The first tab: the diagnosis, totals, the timeline and the biggest rows.
import { facts, frames, processes, texts } from "viewer/data.js";
import { bar, figure, group, h, live, nothing } from "viewer/dom.js";
import { estimate } from "viewer/errors.js";
import { filters } from "viewer/filters.js";
import { diagnosis } from "viewer/findings.js";
import { MEASURES, meaningOf, measureOf } from "viewer/measures.js";
import { memory } from "viewer/memory.js";
import { rank } from "viewer/ranking.js";
import { select } from "viewer/selection.js";
import { link } from "viewer/state.js";
import { threadStates } from "viewer/threads.js";
import { timeline } from "viewer/timeline.js";
import { TRACK, highest, pointsOf } from "viewer/tracks.js";
import { bytes, count, counted, percent, time } from "viewer/units.js";
/** @import { Child, Row } from "sig/viewer.js" */

const ROWS_SHOWN = 5;

function vitals() {
  const { pauses } = facts;
  const resident = processes.reduce(
    (most, _, process) => Math.max(most, highest(pointsOf(process, TRACK.resident))),
    0,
  );
  const vital = (/** @type {string} */ title, /** @type {Child} */ value) =>
    h("div", {}, h("dt", {}, title), h("dd", {}, value));
  return h(
    "dl",
    { class: "card vitals", "aria-label": "The whole run" },
    resident > 0 && vital(processes.length > 1 ? "Biggest process" : "Most resident", figure(resident, bytes)),
    vital("Paused by the GC", percent(pauses.share_of_run, 1)),
    vital("Of that, in Slotlight", percent(pauses.own_ns, pauses.total_ns)),
    vital("Pauses", figure(pauses.count, count)),
    vital("Median pause", figure(pauses.p50_ns, time)),
    vital("99th percentile", figure(pauses.p99_ns, time)),
    vital("Longest pause", figure(pauses.max_ns, time)),
  );
}

/** @param {string} id */
function biggest(id) {
  const measure = measureOf(id);
  const [unit] = measure.units;
  const key = measure.default_key;
  return live("card biggest", () => {
    const title = h(
      "h2",
      {},
      h("a", { href: link({ view: "table", of: id, by: key, row: "", q: "" }) }, measure.title),
    );
    if (measure.flag) return [title, nothing("There is none here.", measure.flag)];
    const selection = select(measure);
    const { size, count: number } = selection.total;
    const line = (/** @type {Row} */ row) => {
      const href = link({
        view: "table",
        of: id,
        by: "site",
        app: "",
        ...(key === "site" ? { row: row.name, q: "" } : { q: row.name }),
      });
      const method = texts[frames.method[row.frame]];
      const name = h(
        "a",
        { href, title: row.name },
        h("span", {}, method),
        row.shortName !== method && h("small", {}, h("bdi", {}, ` ${row.shortName}`)),
      );
      return h("li", {}, bar(row.size / size), name, estimate(selection, unit, row.size, undefined, row.cells));
    };
    const about = ` in ${selection.isEstimate ? "about " : ""}${counted(number, measure.noun)}`;
    return [
      h(
        "div",
        { class: "row spread" },
        title,
        h("span", {}, h("strong", {}, estimate(selection, unit, size)), h("small", {}, about)),
      ),
      h("p", { class: "hint" }, meaningOf(measure)),
      h("ol", { "aria-label": measure.title }, ...rank(selection, key).slice(0, ROWS_SHOWN).map(line)),
    ];
  });
}

export function overview() {
  const states = threadStates();
  const holders = MEASURES.some(({ id }) => id === "gvl") ? ["gvl"] : [];
  return group(
    "view",
    ...diagnosis(),
    vitals(),
    memory(),
    group("card", filters(), timeline({ isBrief: false })),
    ...(states.length > 0 ? [group("card", ...states)] : []),
    group("columns", ...["allocated", "live", "gc", "time", ...holders].map(biggest)),
  );
}
