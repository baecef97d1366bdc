// Draws boxes as a flame graph, and follows the pointer and the keyboard over them.
import { lineage, matcher, zoom, zoomedBox } from "viewer/boxes.js";
import { isDark } from "viewer/colors.js";
import { group, h, live, onResize, refill } from "viewer/dom.js";
import { link, state, whenChanged } from "viewer/state.js";
import { hideTooltip, showTooltip } from "viewer/tooltip.js";
import { printable } from "viewer/units.js";
/** @import { Box, Child, Listener, Placed } from "sig/viewer.js" */

const ROW = 20;
const NARROWEST = 0.75;
const CALLERS_IN_SIGHT = 3;
const TYPICAL_NAME = "Store::Item#price_of";

class Flame {
  /** @type {Placed[][]} Found as they scroll into sight. */
  rows = [];
  /** @type {Box | null} */
  zoomed = null;
  /** @type {Box | null} */
  pointed = null;
  /** @type {((name: number) => boolean) | null} */
  matches = null;
  letterWidth = 0;
  status = h("div", { class: "pointed", role: "status" });

  /** @param {Listener} listener */
  constructor(listener) {
    this.listener = listener;
    this.canvas = h("canvas", {
      pointermove: (event) => this.hover(event),
      pointerleave: hideTooltip,
      click: (event) => this.choose(this.boxAt(event)),
    });
    this.content = h("div", {}, this.canvas);
    const label = "Flame graph. Arrow keys move, Enter zooms in and Escape zooms out.";
    const events = { scroll: () => this.paint(), keydown: (/** @type {KeyboardEvent} */ event) => this.press(event) };
    /** @type {HTMLElement} */
    this.element = h(
      "div",
      { class: "flame", tabindex: 0, role: "application", "aria-label": label, ...events },
      this.content,
    );
    onResize(this.element, () => this.zoomed && this.show(this.zoomed, this.matches));
  }

  /**
   * @param {Box} zoomed
   * @param {((name: number) => boolean) | null} matches
   */
  show(zoomed, matches) {
    const hasMoved = zoomed !== this.zoomed;
    Object.assign(this, { zoomed, matches, pointed: hasMoved ? zoomed : this.pointed });
    const line = lineage(zoomed);
    const width = this.element.clientWidth;
    this.rows = [line[0]?.parent ?? zoomed, ...line].map((box) => [{ box, left: 0, width }]);
    this.paint(hasMoved ? Math.max(0, zoomed.depth - CALLERS_IN_SIGHT) * ROW : this.element.scrollTop);
    this.point(this.pointed ?? zoomed);
  }

  /** @param {Box} box */
  point(box) {
    const { nameOf, status } = this.listener;
    const out = state.zoom && h("a", { href: link({ zoom: "" }) }, "Zoom out");
    refill(this.status, h("strong", {}, nameOf(box)), ...status(box), out);
  }

  /**
   * Finds the rows down to this one, and for as long after it as that is cheap, so that the scroll bar is mostly true.
   * @param {number} needed
   */
  layOut(needed) {
    for (const until = performance.now() + 15; this.rows.length <= needed || performance.now() < until; ) {
      const row = [];
      for (const parent of this.rows[this.rows.length - 1]) {
        let left = parent.left;
        for (const box of parent.box.children()) {
          const width = (parent.width * box.value) / parent.box.value;
          if (width < NARROWEST) break;
          row.push({ box, left, width });
          left += width;
        }
      }
      if (row.length === 0) return;
      this.rows.push(row);
    }
  }

  paint(wantedTop = this.element.scrollTop) {
    const { element, canvas } = this;
    const [width, height] = [element.clientWidth, element.clientHeight];
    this.layOut(Math.ceil((wantedTop + height) / ROW) + 1);
    const callersAbove = Math.max(0, (this.zoomed?.depth ?? 0) - CALLERS_IN_SIGHT) * ROW;
    this.content.style.height = `${Math.max(this.rows.length * ROW, callersAbove + height)}px`;
    if (element.scrollTop !== wantedTop) element.scrollTop = wantedTop;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const top = element.scrollTop;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(0, -top);
    pen.font = `12px ${getComputedStyle(element).fontFamily}`;
    this.letterWidth = pen.measureText(TYPICAL_NAME).width / TYPICAL_NAME.length;
    for (const row of this.rows.slice(Math.floor(top / ROW), Math.ceil((top + height) / ROW))) {
      for (const placed of row) this.paintBox(pen, placed);
    }
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Placed} placed
   */
  paintBox(pen, { box, left, width }) {
    const top = box.depth * ROW;
    const isFaint = this.matches ? !this.matches(box.name) : box.depth < (this.zoomed?.depth ?? 0);
    pen.globalAlpha = isFaint ? 0.25 : 1;
    pen.fillStyle = this.listener.colorOf(box);
    pen.fillRect(left, top, width > 3 ? width - 1 : width, ROW - 1);
    pen.globalAlpha = 1;
    if (box === this.pointed && this.element.matches(":focus-visible")) {
      Object.assign(pen, { strokeStyle: isDark() ? "#fff" : "#000", lineWidth: 2 });
      pen.strokeRect(left + 1, top + 1, Math.max(width - 3, 1), ROW - 3);
    }
    const room = Math.floor((width - 8) / this.letterWidth);
    if (room < 4) return;
    const letters = [...printable(this.listener.nameOf(box))];
    pen.fillStyle = isFaint ? (isDark() ? "#b4bac4" : "#555c68") : "#14171c";
    // The end of a name tells the most, and so does the start of a constant.
    const start = /^[A-Z][^/]*$/.test(letters.join("")) && room >= 12 ? (room - 1) >> 1 : 0;
    const shown =
      letters.length > room ? [...letters.slice(0, start), "…", ...letters.slice(start + 1 - room)] : letters;
    pen.fillText(shown.join(""), left + 4, top + ROW - 6, width - 8);
  }

  /** @param {MouseEvent} event */
  boxAt({ offsetX, offsetY }) {
    const row = this.rows[Math.floor((offsetY + this.element.scrollTop) / ROW)];
    return row?.find(({ left, width }) => offsetX >= left && offsetX < left + width)?.box;
  }

  /** @param {MouseEvent} event */
  hover(event) {
    const box = this.boxAt(event);
    this.canvas.style.cursor = box ? "pointer" : "";
    if (box) showTooltip(event, ...this.listener.describe(box));
    else hideTooltip();
  }

  /** @param {Box | null | undefined} box */
  choose(box) {
    hideTooltip();
    if (box) zoom(box);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const box = this.pointed;
    if (!box || event.altKey || event.ctrlKey || event.metaKey) return;
    const row = this.rows[box.depth];
    const at = row.findIndex((placed) => placed.box === box);
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => this.move(box.parent),
      ArrowDown: () => this.move(this.rows[box.depth + 1]?.find((placed) => placed.box.parent === box)?.box),
      ArrowLeft: () => this.move(row[at - 1]?.box),
      ArrowRight: () => this.move(row[at + 1]?.box),
      Enter: () => this.choose(box),
      Escape: () => this.choose(this.rows[0][0].box),
    };
    if (!(event.key in actions)) return;
    event.preventDefault();
    actions[event.key]();
  }

  /** @param {Box | null | undefined} box */
  move(box) {
    if (!box) return;
    this.pointed = box;
    const { scrollTop, clientHeight } = this.element;
    this.paint(Math.min(box.depth * ROW, Math.max(scrollTop, (box.depth + 1) * ROW - clientHeight)));
    this.point(box);
  }
}

/**
 * A flame graph under its status and legend. It is hidden while it has no box.
 * @param {Listener & {root: () => Box, texts: string[], legend: () => Child[]}} source
 */
export function flameGraph(source) {
  const flame = new Flame(source);
  const matches = whenChanged(["q"], () => matcher(source.texts));
  const graph = group("graph", group("row spread", flame.status, live("row legend", source.legend)), flame.element);
  const update = () => {
    graph.element.hidden = source.root().value === 0;
    graph.update();
    if (!graph.element.hidden) flame.show(zoomedBox(source.root()), matches());
  };
  return { element: graph.element, update };
}
