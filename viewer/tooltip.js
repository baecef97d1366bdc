// The one note that follows the pointer.
import { fill, h } from "viewer/dom.js";

const note = h("div", { class: "tooltip", role: "tooltip", hidden: true });
const GAP = 14;

let pointer = { clientX: 0, clientY: 0 };

/**
 * @param {MouseEvent} event
 * @param {string} title
 * @param {string[]} lines
 */
export function showTooltip(event, title, ...lines) {
  fill(note, h("strong", {}, title), ...lines.map((line) => h("div", {}, line)));
  pointer = { clientX: event.clientX, clientY: event.clientY };
  document.body.append(note);
  note.hidden = false;
  const fitsBelow = event.clientY + GAP + note.offsetHeight < innerHeight;
  const left = Math.max(0, Math.min(event.clientX + GAP, document.body.clientWidth - note.offsetWidth - GAP));
  note.style.translate = `${left}px ${event.clientY + (fitsBelow ? GAP : -GAP - note.offsetHeight)}px`;
}

export function hideTooltip() {
  note.hidden = true;
}

/** Asks again what is under the pointer, after a redraw or a scroll has changed that. */
export function refreshTooltip() {
  if (note.hidden) return;
  hideTooltip();
  document.elementFromPoint(pointer.clientX, pointer.clientY)?.dispatchEvent(new PointerEvent("pointermove", pointer));
}
