// For games played on square tiles, where a tile is `{x, y}`.

export const DIRECTIONS = {
  up: { x: 0, y: -1 },
  down: { x: 0, y: 1 },
  left: { x: -1, y: 0 },
  right: { x: 1, y: 0 },
};

export const sameTile = (a, b) => a.x === b.x && a.y === b.y;

export function beside(tile, direction, distance = 1) {
  const { x, y } = DIRECTIONS[direction];
  return { x: tile.x + x * distance, y: tile.y + y * distance };
}

/** The tiles of a rectangle, row by row. Both corners are included. */
export function tilesIn({ left, top, right, bottom }) {
  const tiles = [];
  for (let y = top; y <= bottom; y++) for (let x = left; x <= right; x++) tiles.push({ x, y });
  return tiles;
}

const KEY_DIRECTIONS = new Map(
  Object.entries({
    ArrowUp: "up",
    ArrowDown: "down",
    ArrowLeft: "left",
    ArrowRight: "right",
    w: "up",
    s: "down",
    a: "left",
    d: "right",
  }),
);
const FIRST_REPEAT_TICKS = 14;
const REPEAT_TICKS = 7;

/** A function to call at each update. It gives a direction for each press, and repeats a key held for long. */
export function watchSteps(keys) {
  let lastKey = null;
  let wait = 0;
  return () => {
    const presses = keys.presses.filter((key) => KEY_DIRECTIONS.has(key));
    if (presses.length > 0) {
      lastKey = presses.at(-1);
      wait = FIRST_REPEAT_TICKS;
      return KEY_DIRECTIONS.get(lastKey);
    }
    if (!keys.held(lastKey) || --wait > 0) return null;
    wait = REPEAT_TICKS;
    return KEY_DIRECTIONS.get(lastKey);
  };
}

const SLIDE_TICKS = 4;

/** Where to draw something that moved from `from` to `to` some ticks ago. It arrives within one step. */
export function slide(from, to, ticks) {
  const part = Math.min(1, ticks / SLIDE_TICKS);
  return { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part };
}

/** For a grid at `left`, `top`: a function that calls `paint` with the origin at the corner of a tile. */
export function tileDrawer(left, top, size) {
  return (ctx, tile, paint) => {
    ctx.save();
    ctx.translate(Math.round(left + tile.x * size), Math.round(top + tile.y * size));
    paint();
    ctx.restore();
  };
}
