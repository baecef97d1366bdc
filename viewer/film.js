// Plays one process's heap map. src/html/heap_map_encoder.c has the encoding.
import { Numbers, rowsOf, unpack, unpackGrid } from "viewer/packing.js";

/** A slot is 0 if it is free, or else twice its look, plus this if it is dead. */
export const DEAD = 1;
export const NO_PAGE = 1;

/** The flags of a look. */
export const LOOK = { old: 1, pinned: 2 };

const [VACANT, YOUNG, OLD, PAGES] = [0, 1, 2, 3];
const [SAME, DIED, FIRST_VALUE] = [0, 1, 2];
const BOOKMARKS_MAX = 32;
const BOOKMARK_BYTES_MAX = 128e6;

export class Film {
  /** @param {number} process */
  static async open(process) {
    const grids = await Promise.all(["stills", "pages", "looks"].map((name) => unpackGrid(`${name}-${process}`)));
    const streams = await Promise.all([VACANT, YOUNG, OLD, PAGES].map((kind) => unpack(`film-${process}-${kind}`)));
    return new Film(streams, grids.map(rowsOf));
  }

  /**
   * @param {Uint8Array[]} streams
   * @param {Record<string, number>[][]} grids
   */
  constructor(streams, [stills, pages, looks]) {
    let first = 0;
    this.stills = stills;
    this.looks = looks;
    this.pages = pages.map(({ slotSize, slotCount }) => ({
      slotSize,
      slotCount,
      first: (first += slotCount) - slotCount,
    }));
    this.slots = new Uint32Array(first).fill(NO_PAGE);
    this.streams = streams.map((bytes) => new Numbers(bytes));
    this.streamOf = new Uint8Array(2 * looks.length + 2).fill(VACANT);
    looks.forEach(({ flags }, look) => (this.streamOf[2 * look + 2] = flags & LOOK.old ? OLD : YOUNG));
    this.codes = new Uint32Array(PAGES);
    this.repeats = new Uint32Array(PAGES);
    this.frame = -1;
    // A frame is its changes since the last, so going back starts from a copy.
    this.bookmarks = [this.mark()];
    /** The bytes that each value of a slot has over the film. */
    this.uses = new Float64Array(2 * looks.length + 2);
    const stride = Math.ceil(
      stills.length / Math.max(1, Math.min(BOOKMARKS_MAX, BOOKMARK_BYTES_MAX / this.slots.byteLength)),
    );
    while (this.frame + 1 < stills.length) {
      this.advance();
      if ((stills.length - 1 - this.frame) % stride) continue;
      this.bookmarks.push(this.mark());
      this.weigh(this.uses);
    }
  }

  mark() {
    return { frame: this.frame, places: this.streams.map((stream) => stream.at), slots: this.slots.slice() };
  }

  /**
   * Adds the bytes of this frame's slots, by their values.
   * @param {Float64Array} sums
   */
  weigh(sums) {
    for (const { first, slotCount, slotSize } of this.pages) {
      for (let at = first; at < first + slotCount; at++) sums[this.slots[at]] += slotSize;
    }
    return sums;
  }

  /** @param {number} frame */
  seek(frame) {
    const bookmark = this.bookmarks.findLast((mark) => mark.frame <= frame) ?? this.bookmarks[0];
    if (frame < this.frame || bookmark.frame > this.frame) {
      this.slots.set(bookmark.slots);
      this.streams.forEach((stream, kind) => (stream.at = bookmark.places[kind]));
      this.frame = bookmark.frame;
    }
    while (this.frame < frame) this.advance();
  }

  advance() {
    const changed = this.streams[PAGES];
    for (let page = -1, step = 0; (step = changed.next()); ) {
      const { first, slotCount } = this.pages[(page += step >> 1)];
      if (step & 1) this.slots.fill(NO_PAGE, first, first + slotCount);
      else this.changeSlots(first, first + slotCount);
    }
    this.frame++;
  }

  /**
   * @param {number} first
   * @param {number} end
   */
  changeSlots(first, end) {
    const { slots, streamOf, codes, repeats } = this;
    for (let at = first; at < end; at++) {
      const kind = streamOf[slots[at]];
      if (repeats[kind] === 0) {
        const start = this.streams[kind].next();
        codes[kind] = start >> 1;
        repeats[kind] = start & 1 ? this.streams[kind].next() : 1;
      }
      repeats[kind]--;
      if (codes[kind] === DIED) slots[at] |= DEAD;
      else if (codes[kind] !== SAME) slots[at] = codes[kind] - FIRST_VALUE;
    }
  }
}
