// Builds elements. Text only ever becomes a text node, so no name can be markup.
import { change, state } from "viewer/state.js";
import { printable } from "viewer/units.js";

/**
 * @typedef {{element: HTMLElement, update: () => void}} Part What redraws itself when the state changes.
 * @typedef {Node | string | false | null | undefined} Child
 * @typedef {Record<string, string | number | boolean | ((event: any) => void)>} Attributes
 * @typedef {import("viewer/state.js").Key} Key
 * @typedef {import("viewer/state.js").State} State
 */

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (typeof child === "string" ? printable(child) : child || [])));
}

/**
 * Like `fill`, but leaves content that is the same alone. A control that is replaced while pressed gets no click.
 * @param {Element} element
 * @param {Child[]} children
 */
export function refill(element, ...children) {
  const wanted = /** @type {Element} */ (element.cloneNode());
  fill(wanted, ...children);
  if (!wanted.isEqualNode(element)) element.replaceChildren(...wanted.childNodes);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function listens to the event of that name.
 * @param {Child[]} children
 */
function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false) element.setAttribute(name, String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const h = (tag, attributes = {}, ...children) => dress(document.createElement(tag), attributes, children);

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const svg = (tag, attributes, ...children) =>
  dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * Calls back while the element is shown, a frame late, since a redraw may change its size again.
 * @param {Element} element
 * @param {() => void} redraw
 */
export function onResize(element, redraw) {
  new ResizeObserver(() => requestAnimationFrame(() => element.clientWidth > 0 && redraw())).observe(element);
}

/**
 * @param {string} className
 * @param {(Part | HTMLElement)[]} members
 * @returns {Part}
 */
export function group(className, ...members) {
  return {
    element: h(
      "div",
      { class: className },
      ...members.map((member) => ("element" in member ? member.element : member)),
    ),
    update: () => members.forEach((member) => "update" in member && member.update()),
  };
}

/**
 * A part that is built anew each time. It is hidden while it has nothing to show.
 * @param {string} className
 * @param {() => Child[]} build
 * @returns {Part}
 */
export function live(className, build) {
  const element = h("div", { class: className });
  const update = () => {
    const focused = element.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
    refill(element, ...build());
    element.hidden = !element.firstChild;
    for (const control of element.querySelectorAll("a, button")) {
      if (control instanceof HTMLElement && control.dataset.key === focused) control.focus({ preventScroll: true });
    }
  };
  return { element, update };
}

/**
 * Buttons, of which one is pressed.
 * @param {string} label
 * @param {() => {options: string[][], chosen: string}} offer Each option is a value and its title.
 * @param {(value: string) => Partial<State>} choose
 */
export function segments(label, offer, choose) {
  const part = live("segments", () => {
    const { options, chosen } = offer();
    return options.map(([value, title]) =>
      h(
        "button",
        { "aria-pressed": `${value === chosen}`, "data-key": value, click: () => change(choose(value)) },
        title,
      ),
    );
  });
  dress(part.element, { role: "group", "aria-label": label }, []);
  return part;
}

/**
 * @param {string} label
 * @param {Key} key
 * @returns {Part}
 */
export function toggle(label, key) {
  const box = h("input", { type: "checkbox", change: () => change({ [key]: box.checked ? "1" : "", zoom: "" }) });
  return { element: h("label", {}, box, label), update: () => (box.checked = state[key] !== "") };
}

/** @returns {Part} */
export function searchBox() {
  const box = h("input", {
    type: "search",
    placeholder: "Search  ( / )",
    "aria-label": "Search",
    input: () => change({ q: box.value }, { isSlight: true }),
  });
  return { element: box, update: () => box.value === state.q || (box.value = state.q) };
}

/**
 * A rounded figure that keeps its exact value.
 * @param {number} value
 * @param {(value: number) => string} format
 */
export const figure = (value, format) => h("data", { value, title: value.toLocaleString("en-US") }, format(value));

/** @param {number} share */
export const bar = (share) => h("span", { class: "bar", style: `--share: ${Math.max(0, Math.min(1, share || 0))}` });

/**
 * @param {string} color
 * @param {Child[]} words
 */
export const swatch = (color, ...words) =>
  h("span", { class: "swatch" }, h("i", { style: `background: ${color}` }), ...words);

/**
 * What a view says when it has no data.
 * @param {string} lack
 * @param {string} [flag] Of `slotlight run`.
 */
export const nothing = (lack, flag) =>
  h("p", { class: "empty" }, lack, flag && " Record it with ", flag && h("code", {}, `slotlight run ${flag}`));
