// The report's page: its heading and its tabs.
import { duration, facts, page, processes } from "viewer/data.js";
import { fill, group, h } from "viewer/dom.js";
import { filmView } from "viewer/film_view.js";
import { flameView } from "viewer/flame_view.js";
import { heading, showPage, themeButton } from "viewer/frame.js";
import { holdersView } from "viewer/holders_view.js";
import { overview } from "viewer/overview.js";
import { change, link, state } from "viewer/state.js";
import { tableView } from "viewer/table_view.js";
import { hideTooltip } from "viewer/tooltip.js";
import { counted, time } from "viewer/units.js";

/** @type {{id: string, title: string, create: () => import("viewer/dom.js").Part, part?: import("viewer/dom.js").Part}[]} */
const VIEWS = [
  { id: "overview", title: "Overview", create: overview },
  { id: "flame", title: "Flame graph", create: flameView },
  { id: "table", title: "Tables", create: tableView },
  { id: "heap", title: "Heap map", create: filmView },
  { id: "holders", title: "What holds it", create: holdersView },
];

const chosenView = () => VIEWS.find((view) => view.id === state.view) ?? VIEWS[0];

const first = processes.reduce((one, other) => (other.start_unix_ns < one.start_unix_ns ? other : one));

const about = [
  [...new Set(processes.map((process) => process.runtime))].join(", "),
  processes.length > 1 ? counted(processes.length, "process") : `pid ${first.pid}`,
  time(duration),
  new Date(first.start_unix_ns / 1e6).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }),
  ...(page.filter ? [`only ${page.filter}`] : []),
];

function tabs() {
  const links = VIEWS.map(({ title }, at) => h("a", { "aria-keyshortcuts": at + 1 }, title));
  // The addresses change with each frame of a film, so the links are kept, or a click on one would be lost.
  const update = () =>
    VIEWS.forEach(({ id }, at) =>
      Object.assign(links[at], { href: link({ view: id }), ariaCurrent: chosenView().id === id ? "page" : null }),
    );
  return group("tabs", { element: h("nav", {}, ...links), update }, themeButton());
}

/** @param {string} key */
function press(key) {
  const view = VIEWS[Number(key) - 1];
  if (view) change({ view: view.id });
}

export function start() {
  const navigation = tabs();
  const main = h("main");
  const draw = () => {
    const view = chosenView();
    view.part ??= view.create();
    if (main.firstChild !== view.part.element) {
      fill(main, view.part.element);
      hideTooltip();
      scrollTo(0, 0);
    }
    navigation.update();
    view.part.update();
  };
  const header = h("header", {}, heading(first.title, about.join(" · "), first.program), navigation.element);
  showPage({ title: first.title, header, warnings: [...facts.warnings, ...page.warnings], main, draw, press });
}
