// Draws a frame of the heap map. A page is a tile, which keeps its place, and a slot is a dot in it.
import { BLUE, DISTINCT, GREY, ORANGE, PINK, isDark } from "viewer/colors.js";
import { texts } from "viewer/data.js";
import { fill, h } from "viewer/dom.js";
import { DEAD, LOOK, NO_PAGE } from "viewer/film.js";
import { hideTooltip, showTooltip } from "viewer/tooltip.js";
import { counted } from "viewer/units.js";

/**
 * @typedef {import("viewer/film.js").Film} Film
 * @typedef {{name: string, color: string}} Key
 * @typedef {{keys: Key[], keyOf: Uint8Array}} Palette `keyOf` is by a slot's value.
 */

const WANTED_HEIGHT = 460;

/** @param {number} flags */
const ageOf = (flags) => (flags & LOOK.pinned ? "pinned" : flags & LOOK.old ? "old" : "young");

/**
 * The names that take the most room get the colours.
 * @param {Film} film
 * @param {string[]} names By look.
 * @returns {Key[]}
 */
function biggestNames(film, names) {
  /** @type {Map<string, number>} */
  const uses = new Map();
  names.forEach((name, look) =>
    uses.set(name, (uses.get(name) ?? 0) + film.uses[2 * look + 2] + film.uses[2 * look + 3]),
  );
  const biggest = [...uses].sort(([, one], [, other]) => other - one).slice(0, DISTINCT.length);
  return [...biggest.map(([name], at) => ({ name, color: DISTINCT[at] })), { name: "others", color: GREY }];
}

/**
 * @param {Film} film
 * @param {string} scheme "age", "type" or "class".
 * @returns {Palette}
 */
export function paletteOf(film, scheme) {
  const names = film.looks.map((look) => (scheme === "age" ? ageOf(look.flags) : texts[look[scheme]]));
  const ages = Object.entries({ young: ORANGE, old: BLUE, pinned: PINK }).map(([name, color]) => ({ name, color }));
  const living = scheme === "age" ? ages : biggestNames(film, names);
  const keyOf = new Uint8Array(film.uses.length).fill(living.length);
  names.forEach(
    (name, look) =>
      (keyOf[2 * look + 2] = (living.findIndex((key) => key.name === name) + living.length) % living.length),
  );
  keyOf[0] = living.length + 1;
  keyOf[NO_PAGE] = living.length + 2;
  const rest = [
    { name: "dead, not yet swept", color: isDark() ? "#f2f2f2" : "#222222" },
    { name: "free", color: isDark() ? "#2e343e" : "#e3e6eb" },
  ];
  return { keys: [...living, ...rest], keyOf };
}

/**
 * @param {Film} film
 * @param {number} value
 * @param {number} slotSize
 * @returns {[string, ...string[]]}
 */
function describe(film, value, slotSize) {
  if (value === NO_PAGE) return ["No page", "It is not in the heap at this time."];
  if (value === 0) return ["Free", `${slotSize} bytes`];
  const look = film.looks[(value >> 1) - 1];
  return [
    texts[look.class],
    `${texts[look.type]}, ${ageOf(look.flags)}${value & DEAD ? ", dead" : ""}`,
    `${slotSize} bytes`,
  ];
}

/** The pages of one slot size. Its canvas has a pixel for each slot, and the browser scales it. */
class Pool {
  /**
   * @param {Film} film
   * @param {Film["pages"]} pages
   * @param {number} columns
   */
  constructor(film, pages, columns) {
    this.film = film;
    this.pages = pages;
    this.columns = columns;
    this.side = Math.ceil(Math.sqrt(pages.reduce((most, page) => Math.max(most, page.slotCount), 1)));
    this.pitch = this.side + 1 + Number(this.side > 24);
    this.image = new ImageData(columns * this.pitch, Math.ceil(pages.length / columns) * this.pitch);
    const title = `${pages[0].slotSize}-byte slots`;
    const events = { pointermove: (/** @type {PointerEvent} */ event) => this.hover(event), pointerleave: hideTooltip };
    this.canvas = h("canvas", {
      width: this.image.width,
      height: this.image.height,
      role: "img",
      "aria-label": title,
      ...events,
    });
    this.count = h("small");
    this.element = h("section", {}, h("h3", {}, title, this.count), this.canvas);
  }

  /** @param {Uint32Array} pixelOf By a slot's value. */
  paint(pixelOf) {
    const { side, pitch, columns, image } = this;
    const pixels = new Uint32Array(image.data.buffer);
    const { slots } = this.film;
    this.pages.forEach(({ first, slotCount }, index) => {
      let line = Math.floor(index / columns) * pitch * image.width + (index % columns) * pitch;
      for (let slot = 0; slot < slotCount; line += image.width) {
        for (let x = 0; x < side && slot < slotCount; x++) pixels[line + x] = pixelOf[slots[first + slot++]];
      }
    });
    this.canvas.getContext("2d")?.putImageData(image, 0, 0);
    fill(this.count, ` ${counted(this.pages.filter(({ first }) => slots[first] !== NO_PAGE).length, "page")}`);
  }

  /** @param {PointerEvent} event */
  hover(event) {
    const { left, top, width } = this.canvas.getBoundingClientRect();
    const [x, y] = [event.clientX - left, event.clientY - top].map((offset) =>
      Math.floor((offset * this.image.width) / width),
    );
    const page = this.pages[Math.floor(y / this.pitch) * this.columns + Math.floor(x / this.pitch)];
    const slot = (y % this.pitch) * this.side + (x % this.pitch);
    if (!page || x % this.pitch >= this.side || slot >= page.slotCount) return hideTooltip();
    showTooltip(event, ...describe(this.film, this.film.slots[page.first + slot], page.slotSize));
  }
}

export class Screen {
  element = h("div", { class: "screen" });
  /** @type {Pool[]} */
  pools = [];
  columns = 0;

  /**
   * @param {Film} film
   * @param {Palette} palette
   */
  show(film, { keys, keyOf }) {
    const width = this.element.clientWidth;
    const tile = Math.max(12, Math.min(96, Math.sqrt((width * WANTED_HEIGHT) / (film.pages.length || 1))));
    const columns = Math.max(1, Math.round(width / tile));
    if (this.pools[0]?.film !== film || columns !== this.columns) {
      const sizes = [...new Set(film.pages.map((page) => page.slotSize))].sort((one, other) => one - other);
      this.pools = sizes.map(
        (size) =>
          new Pool(
            film,
            film.pages.filter((page) => page.slotSize === size),
            columns,
          ),
      );
      this.columns = columns;
      fill(this.element, ...this.pools.map((pool) => pool.element));
    }
    const channels = keys.flatMap(({ color }) => [
      ...[1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16)),
      255,
    ]);
    const colors = new Uint32Array(new Uint8Array(channels).buffer);
    const pixelOf = Uint32Array.from(keyOf, (key) => colors[key] ?? 0);
    for (const pool of this.pools) pool.paint(pixelOf);
  }
}
