// The tab of the heap map, as a film.
import { placeOf, processes } from "viewer/data.js";
import { figure, fill, group, h, nothing, onResize, segments, swatch } from "viewer/dom.js";
import { Screen, paletteOf } from "viewer/film_screen.js";
import { ofOneProcess, processPicker, rangeControls, soleProcess } from "viewer/filters.js";
import { isPacked, unpackGrid } from "viewer/packing.js";
import { Film } from "viewer/film.js";
import { change, chosenRange, state } from "viewer/state.js";
import { timeline } from "viewer/timeline.js";
import { bytes, time } from "viewer/units.js";

const PHASES = ["start", "end of marking", "end of sweep"];
const SCHEMES = ["age", "type", "class"];
/** Milliseconds. A long film goes faster, so that it can be watched to its end. */
const [SLOWEST_FRAME, FASTEST_FRAME, WANTED_LENGTH] = [300, 60, 20_000];

const filmed = [...processes.keys()].filter((process) => isPacked(`stills-${process}`));
const { recordedFrames } = await unpackGrid("films");
const chosenProcess = () => soleProcess(filmed);
const chosenScheme = () => (SCHEMES.includes(state.color) ? state.color : SCHEMES[0]);

class Player {
  /** @type {Map<number, Film | null>} Null while it loads. */
  films = new Map();
  screen = new Screen();
  playhead = h("div", { class: "playhead", role: "img", "aria-label": "Current frame" });
  process = 0;
  timer = 0;
  first = 0;
  last = 0;
  frame = 0;

  constructor() {
    this.play = h("button", { class: "chip play", click: () => (this.timer ? this.pause() : this.start()) }, "Play");
    const step = (/** @type {string} */ label, /** @type {string} */ sign, /** @type {number} */ by) =>
      h("button", { class: "chip", "aria-label": label, title: label, click: () => this.go(this.frame + by) }, sign);
    this.slider = h("input", { type: "range", "aria-label": "Frame", input: () => this.go(Number(this.slider.value)) });
    this.status = h("div", { class: "pointed", role: "status" });
    this.legend = h("div", { class: "row legend", role: "group", "aria-label": "Legend" });
    const controls = h(
      "div",
      { class: "row player" },
      this.play,
      step("Step back", "‹", -1),
      step("Step on", "›", 1),
      this.slider,
    );
    this.element = h("div", { class: "film" }, controls, this.status, this.legend, this.screen.element);
    onResize(this.element, () => this.update());
  }

  update() {
    const process = chosenProcess();
    const film = this.films.get(process);
    this.playhead.hidden = this.legend.hidden = this.screen.element.hidden = !film;
    if (process !== this.process) this.pause();
    this.process = process;
    if (film) return this.show(film, processes[process].offset_ns);
    fill(this.status, "Opening the film…");
    if (film === null) return;
    this.films.set(process, null);
    Film.open(process).then((opened) => {
      this.films.set(process, opened);
      if (this.element.isConnected) this.update();
    });
  }

  /**
   * @param {Film} film
   * @param {number} offset
   */
  show(film, offset) {
    const { from, to } = chosenRange() ?? { from: -Infinity, to: Infinity };
    // A range with no frame shows the last one before it.
    this.last = Math.max(
      0,
      film.stills.findLastIndex((still) => offset + still.time <= to),
    );
    this.first = Math.min(this.last, film.stills.findLastIndex((still) => offset + still.time < from) + 1);
    this.frame = Math.max(this.first, Math.min(this.last, (Math.round(Number(state.frame)) || Infinity) - 1));
    Object.assign(this.slider, { min: this.first, max: this.last, value: this.frame });
    film.seek(this.frame);
    const palette = paletteOf(film, chosenScheme());
    this.screen.show(film, palette);
    const { collection, phase, isFull, time: at } = film.stills[this.frame];
    this.playhead.style.left = `${100 * placeOf(offset + at)}%`;
    const place = `${isFull ? "major" : "minor"}, at ${time(offset + at)} (${this.frame + 1} of ${film.stills.length})`;
    fill(this.status, h("strong", {}, `GC ${collection}, ${PHASES[phase]}`), " ", h("span", {}, place));
    const sums = new Float64Array(palette.keys.length + 1);
    film.weigh(new Float64Array(film.uses.length)).forEach((sum, value) => (sums[palette.keyOf[value]] += sum));
    fill(
      this.legend,
      ...palette.keys.map(({ name, color }, key) => swatch(color, `${name} `, figure(sums[key], bytes))),
    );
  }

  /** @param {number} frame */
  go(frame) {
    this.pause();
    change({ frame: `${Math.max(this.first, Math.min(this.last, frame)) + 1}` }, { isSlight: true });
  }

  start() {
    if (this.frame === this.last) this.go(this.first);
    const delay = Math.max(FASTEST_FRAME, Math.min(SLOWEST_FRAME, WANTED_LENGTH / (this.last - this.first + 1)));
    this.play.textContent = "Pause";
    this.status.ariaLive = "off";
    this.timer = setInterval(() => {
      if (this.frame >= this.last || !this.element.isConnected) return this.pause();
      change({ frame: `${this.frame + 2}` }, { isSlight: true });
    }, delay);
  }

  pause() {
    clearInterval(this.timer);
    this.timer = 0;
    this.play.textContent = "Play";
    this.status.ariaLive = "polite";
  }
}

/**
 * @param {number} process
 * @param {string} subject
 */
function explainLack(process, subject) {
  const { runtime } = processes[process];
  if (recordedFrames[process] > 0)
    return nothing(`${subject} has a heap map, but this page has no room for it. slotlight heapmap draws it.`);
  if (/^(ruby|unknown)/.test(runtime)) return nothing(`${subject} has no heap map.`, "--heap-map");
  return nothing(`${subject} has no heap map. There is none for ${runtime}.`);
}

function playerView() {
  const options = SCHEMES.map((scheme) => [scheme, scheme[0].toUpperCase() + scheme.slice(1)]);
  const schemes = segments(
    "Colour by",
    () => ({ options, chosen: chosenScheme() }),
    (color) => ({ color }),
  );
  const player = new Player();
  const lanes = timeline({ isBrief: true, shows: (process) => process === chosenProcess(), playhead: player.playhead });
  return group(
    "view",
    group("card", group("row spread", rangeControls(), processPicker(filmed)), lanes),
    group("card", group("row", h("span", { class: "hint" }, "Colour by"), schemes), player),
  );
}

export const filmView = () => ofOneProcess(filmed, explainLack, playerView);
