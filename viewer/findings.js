// The symptom, and a card for each finding with its chart.
import { ORANGE } from "viewer/colors.js";
import { facts, placeOf, processes, shortSite } from "viewer/data.js";
import { h } from "viewer/dom.js";
import { linkToHolder } from "viewer/holders_view.js";
import { freshLink } from "viewer/state.js";
import { area, chart, highest, sticks } from "viewer/tracks.js";
import { bytes, counted, time } from "viewer/units.js";
/** @import { Chart, Finding } from "sig/viewer.js" */

/**
 * @param {Chart} chart
 * @param {Finding} finding The time that it speaks of is marked.
 */
function evidence({ title, unit, style, points }, { from_ns: from, to_ns: to }) {
  const curve = points.map(([at, value]) => ({ time: at, value }));
  const top = highest(curve);
  const shade =
    to > 0 && h("div", { class: "brush", style: `inset: 0 ${100 - 100 * placeOf(to)}% 0 ${100 * placeOf(from)}%` });
  const shapes = (style === "bars" ? sticks : area)(curve, top, ORANGE);
  return chart(title, (unit === "bytes" ? bytes : time)(top), shapes, shade);
}

/** @param {Finding} finding */
function card(finding) {
  const { measure, name = "", label = "", held_by: holder, setting, advice } = finding;
  const at = processes.findLastIndex(({ pid }) => pid === finding.pid);
  const isOfOne = finding.processes === 1 && processes.length > 1;
  const href = freshLink({
    view: "table",
    of: measure,
    by: name && "site",
    row: name,
    app: finding.app_site ? "1" : "",
    process: isOfOne ? `${at}` : "",
    label,
  });
  const who = isOfOne ? `${processes[at].title}, pid ${finding.pid}` : counted(finding.processes, "process");
  const place = [label && ` under ${label}`, processes.length > 1 && ` in ${who}`];
  return h(
    "li",
    { class: "card" },
    h("small", {}, finding.title),
    h("p", {}, finding.text),
    h("div", {}, h("a", { href }, name ? shortSite(name) : "Break it down"), ...place),
    holder && h("div", {}, "Held by ", h("a", { href: linkToHolder(holder) }, holder)),
    setting && !advice && h("div", {}, "See also ", h("code", {}, setting)),
    advice && h("div", {}, "Try ", h("code", {}, advice.paste), ` ${advice.text}`),
    h("div", {}, "Next: ", h("code", {}, finding.next)),
    finding.chart && evidence(finding.chart, finding),
  );
}

export function diagnosis() {
  const { symptom, verdict, findings } = facts;
  const lines = [...symptom.lines.map((line) => h("p", {}, line)), verdict && h("strong", {}, verdict)];
  return [
    h("section", { class: "card symptom", "aria-label": "Symptom" }, ...lines),
    h("ol", { class: "findings", "aria-label": "Findings", hidden: !findings.length }, ...findings.map(card)),
  ];
}
