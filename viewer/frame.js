// What every page has around its views: warnings, a theme and shortcuts.
import { darkScreen, isDark } from "viewer/colors.js";
import { h, live } from "viewer/dom.js";
import { change, follow } from "viewer/state.js";
import { refreshTooltip } from "viewer/tooltip.js";
import { counted, printable } from "viewer/units.js";

const WARNINGS_OPEN = 3;

/**
 * That a process was killed, or its file cut short, is never folded away.
 * @param {string[]} warnings
 */
function listWarnings(warnings) {
  const isShown = (/** @type {string} */ text) => warnings.length <= WARNINGS_OPEN || /\bincomplete \(/.test(text);
  const list = (/** @type {string[]} */ texts) => h("ul", {}, ...texts.map((text) => h("li", {}, text)));
  const [shown, rest] = [warnings.filter(isShown), warnings.filter((text) => !isShown(text))];
  const summary = h("summary", {}, counted(rest.length, shown.length ? "more warning" : "warning"));
  const attributes = { class: "warnings", "aria-label": "Warnings", hidden: !warnings.length };
  return h("aside", attributes, list(shown), rest.length > 0 && h("details", {}, summary, list(rest)));
}

/**
 * @param {string} name
 * @param {string} about
 */
export function heading(name, about, title = name) {
  const logo = h("span", { class: "logo" }, "Slotlight");
  return h("div", { class: "title" }, logo, h("h1", { title }, name), h("span", { class: "hint" }, about));
}

export function themeButton() {
  const click = () => change({ theme: isDark() ? "light" : "dark" }, { isSlight: true });
  return live("row", () => [h("button", { class: "chip", "data-key": "theme", click }, isDark() ? "Light" : "Dark")]);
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
  document.getElementById("waiting")?.replaceWith(header, listWarnings(warnings), main);
  addEventListener("keydown", (event) => takeShortcut(event, press));
  addEventListener("scroll", refreshTooltip, { capture: true });
  darkScreen.addEventListener("change", redraw);
  follow(redraw);
}
