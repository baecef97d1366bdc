// Reads what src/html/packing.c writes.

/** @typedef {Record<string, Float64Array>} Grid Its columns, by name. */

/** What a column's numbers are counted in. */
const STEPS = [1000, 1, 1 / 256];

/** A cursor over varints. */
export class Numbers {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  next() {
    let number = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.at++];
      number += (byte & 127) * scale;
      if (!(byte >= 128)) return number;
    }
  }
}

/** @param {string} name */
const pieceOf = (name) => document.getElementById(`data-${name}`);

/** @param {string} name */
export const isPacked = (name) => pieceOf(name) !== null;

/** @param {string} name */
export async function unpack(name) {
  const text = atob(pieceOf(name)?.textContent ?? "");
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new ReadableStream({
    start(controller) {
      controller.enqueue(bytes);
      controller.close();
    },
  });
  return new Uint8Array(await new Response(stream.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

/** @param {string} name */
export async function unpackGrid(name) {
  const numbers = new Numbers(await unpack(name));
  const rows = numbers.next();
  /** @type {Grid} */
  const grid = {};
  for (const heading of pieceOf(name)?.dataset.columns?.split(" ") ?? []) {
    const step = STEPS[numbers.next()];
    const column = new Float64Array(rows);
    const isSteps = heading.startsWith("+");
    for (let row = 0, before = 0; row < rows; row++) {
      const zigzag = numbers.next();
      column[row] = before + (zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2) * step;
      if (isSteps) before = column[row];
    }
    grid[heading.replace("+", "")] = column;
  }
  return grid;
}

/**
 * A small grid as objects.
 * @param {Grid} grid
 * @returns {Record<string, number>[]}
 */
export function rowsOf(grid) {
  const columns = Object.entries(grid);
  return Array.from(columns[0][1], (_, row) =>
    Object.fromEntries(columns.map(([name, values]) => [name, values[row]])),
  );
}
