// Plays the film that player.rb puts into player.html.

/**
 * @typedef {object} Film
 * @property {{collection: number, phase: number, source: string}[]} frames
 * @property {{meaning: string, color: string}[]} legend
 */

const PHASES = ["start", "end of marking", "end of sweep"];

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

let isPlaying = false;
let timer = 0;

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
  picture.src = source;
  const isDrawn = await picture.decode().then(
    () => true,
    () => false,
  );
  // The user may have moved on while it was decoded.
  if (position.valueAsNumber !== index) return;
  const place = isDrawn ? `${index + 1} of ${last + 1}` : "its picture is missing";
  status.value = `GC ${collection}, ${PHASES[phase]} (${place})`;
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

position.max = String(last);
show(0);
