// Plays the film that player.rb puts into player.html.

/**
 * @typedef {object} Film
 * @property {{collection: number, phase: number, source: string}[]} frames
 * @property {{meaning: string, color: string}[]} legend
 * @property {number} width Of the widest picture, in slots.
 * @property {number} height Of the highest, in pages.
 */

const PHASES = ["start", "end of marking", "end of sweep"];
/** In pixels. A small heap's rows are stretched up to this, to fill the window. */
const ROW_HEIGHT_MAX = 24;
const [ZOOM_MIN, ZOOM_MAX] = [1 / 16, 64];

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function find(id, type) {
  const element = document.getElementById(id);
  if (element instanceof type) return element;
  throw new Error(`the page lacks #${id}`);
}

/** @type {Film} */
const film = JSON.parse(find("film", HTMLScriptElement).text);
const last = film.frames.length - 1;
const button = find("play", HTMLButtonElement);
const position = find("position", HTMLInputElement);
const delay = find("delay", HTMLInputElement);
const status = find("status", HTMLOutputElement);
const picture = find("picture", HTMLImageElement);
const stage = find("stage", HTMLElement);

let isPlaying = false;
let timer = 0;
let zoom = 1;

/** At a zoom of 1, the widest picture is as wide as the window. */
function scalePicture() {
  const slotWidth = stage.clientWidth / (film.width || 1);
  const rowHeight = Math.max(slotWidth, Math.min(ROW_HEIGHT_MAX, Math.floor(stage.offsetHeight / (film.height || 1))));
  picture.style.width = `${picture.naturalWidth * slotWidth * zoom}px`;
  picture.style.height = `${picture.naturalHeight * rowHeight * zoom}px`;
  find("zoom", HTMLElement).textContent = `${Math.round(zoom * 100)}%`;
}

/**
 * Keeps a point of the stage where it is.
 * @param {number} wanted
 */
function setZoom(wanted, x = stage.clientWidth / 2, y = Math.min(stage.clientHeight, picture.height) / 2) {
  const factor = Math.max(ZOOM_MIN, Math.min(ZOOM_MAX, wanted)) / zoom;
  const [left, top] = [(stage.scrollLeft + x) * factor - x, (stage.scrollTop + y) * factor - y];
  zoom *= factor;
  scalePicture();
  stage.scrollTo(left, top);
}

/** @param {boolean} wanted */
function setPlaying(wanted) {
  clearTimeout(timer);
  isPlaying = wanted;
  button.textContent = wanted ? "Pause" : "Play";
}

/** @param {number} index */
async function show(index) {
  const { collection, phase, source } = film.frames[index];
  position.valueAsNumber = index;
  // Firefox answers `decode()` for the picture before. A later call takes these events over.
  const isDrawn = await new Promise((resolve) => {
    picture.onload = () => resolve(true);
    picture.onerror = () => resolve(false);
    picture.src = source;
  });
  const place = isDrawn ? `${index + 1} of ${last + 1}` : "its picture is missing";
  status.value = `GC ${collection}, ${PHASES[phase]} (${place})`;
  scalePicture();
  clearTimeout(timer);
  if (index === last) setPlaying(false);
  if (isPlaying) timer = setTimeout(() => show(index + 1), delay.valueAsNumber);
}

for (const { meaning, color } of film.legend) {
  const swatch = document.createElement("span");
  swatch.style.backgroundColor = color;
  find("legend", HTMLUListElement).appendChild(document.createElement("li")).append(swatch, meaning);
}

button.addEventListener("click", () => {
  setPlaying(!isPlaying);
  if (isPlaying) show(position.valueAsNumber === last ? 0 : position.valueAsNumber);
});

position.addEventListener("input", () => {
  setPlaying(false);
  show(position.valueAsNumber);
});

const zooms = [
  { id: "bigger", keys: ["+", "="], act: () => setZoom(zoom * 2) },
  { id: "smaller", keys: ["-"], act: () => setZoom(zoom / 2) },
  { id: "fit", keys: ["0"], act: () => setZoom(1) },
];
for (const { id, act } of zooms) find(id, HTMLButtonElement).addEventListener("click", act);

addEventListener("keydown", (event) => {
  if (event.target === delay || event.altKey || event.ctrlKey || event.metaKey) return;
  zooms.find(({ keys }) => keys.includes(event.key))?.act();
});

stage.addEventListener("dblclick", ({ clientX, clientY }) => {
  const { left, top } = stage.getBoundingClientRect();
  setZoom(zoom * 2, clientX - left, clientY - top);
});

addEventListener("resize", scalePicture);

position.max = String(last);
show(0);
