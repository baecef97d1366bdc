// What every page has around its views: warnings, a theme and shortcuts.
import { darkScreen, isDark } from "viewer/colors.js";
import { h } from "viewer/dom.js";
import { change, follow } from "viewer/state.js";
import { refreshTooltip } from "viewer/tooltip.js";
import { counted, printable } from "viewer/words.js";

const WARNINGS_OPEN = 3;

/** @param {string[]} warnings */
function listWarnings(warnings) {
  const { length } = warnings;
  const list = h("ul", { "aria-label": "Warnings" }, ...warnings.map((warning) => h("li", {}, warning)));
  return (
    length > 0 &&
    h(
      "details",
      { class: "warnings", open: length <= WARNINGS_OPEN },
      h("summary", {}, counted(length, "warning")),
      list,
    )
  );
}

export function themeButton() {
  const click = () => change({ theme: isDark() ? "light" : "dark" }, { isSlight: true });
  return h("button", { class: "chip", "data-key": "theme", click }, isDark() ? "Light" : "Dark");
}

/**
 * @param {KeyboardEvent} event
 * @param {(key: string) => void} [press]
 */
function takeShortcut(event, press) {
  const isTyping = event.target instanceof Element && event.target.matches("select, [type=search], [type=number]");
  if (isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
  press?.(event.key);
  const search = document.querySelector("input[type=search]");
  if (event.key !== "/" || !(search instanceof HTMLElement)) return;
  event.preventDefault();
  search.focus();
}

/**
 * @param {object} page
 * @param {string} page.title
 * @param {HTMLElement} page.header
 * @param {string[]} page.warnings
 * @param {HTMLElement} page.main
 * @param {() => void} page.draw Called whenever the state changes.
 * @param {(key: string) => void} [page.press]
 */
export function showPage({ title, header, warnings, main, draw, press }) {
  const redraw = () => {
    document.documentElement.style.colorScheme = isDark() ? "dark" : "light";
    draw();
    refreshTooltip();
  };
  document.title = `${printable(title)} – Slotlight`;
  document.getElementById("waiting")?.replaceWith(header, listWarnings(warnings) || "", main);
  addEventListener("keydown", (event) => takeShortcut(event, press));
  addEventListener("scroll", refreshTooltip, { capture: true });
  darkScreen.addEventListener("change", redraw);
  follow(redraw);
}
