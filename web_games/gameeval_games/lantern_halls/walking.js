// Moves a round body among square tiles. It slides along walls, and slips into a doorway that it nearly hits.

import { isSolid } from "./tiles.js";

const RADIUS = 0.28;
const SLIPS = [0.1, -0.1, 0.2, -0.2, 0.35, -0.35, 0.5, -0.5, 0.65, -0.65];

/** Where a body at `from` is after trying to move by `step`, which is much shorter than its radius. */
export function walk(tiles, from, step) {
  const to = pushedClear(tiles, { x: from.x + step.x, y: from.y + step.y });
  const length = Math.hypot(step.x, step.y);
  const gained = ((to.x - from.x) * step.x + (to.y - from.y) * step.y) / length;
  if (gained > 0.6 * length) return to;

  const [ahead, aside] = Math.abs(step.x) > Math.abs(step.y) ? "xy" : "yx";
  const isOpening = (slip) =>
    isClear(tiles, { [ahead]: from[ahead] + Math.sign(step[ahead]) * RADIUS, [aside]: from[aside] + slip });
  const slip = SLIPS.find(isOpening);
  return slip ? pushedClear(tiles, { ...from, [aside]: from[aside] + Math.sign(slip) * length }) : to;
}

function isClear(tiles, point) {
  return solidsNear(tiles, point).every((tile) => gapFrom(tile, point).length >= RADIUS);
}

function pushedClear(tiles, point) {
  // The nearest goes first, or the joint between two tiles of a flat wall would act as a corner.
  const solids = solidsNear(tiles, point).sort((a, b) => gapFrom(a, point).length - gapFrom(b, point).length);
  let { x, y } = point;
  for (const tile of solids) {
    const gap = gapFrom(tile, { x, y });
    const push = Math.max(0, RADIUS / gap.length - 1);
    x += gap.x * push;
    y += gap.y * push;
  }
  return { x, y };
}

function solidsNear(tiles, { x, y }) {
  const solids = [];
  for (let row = Math.floor(y - RADIUS); row <= y + RADIUS; row++) {
    for (let column = Math.floor(x - RADIUS); column <= x + RADIUS; column++) {
      if (isSolid(tiles[row][column].kind)) solids.push(tiles[row][column]);
    }
  }
  return solids;
}

/** The line to a point from the nearest point of a tile. */
function gapFrom(tile, point) {
  const x = point.x - Math.min(Math.max(point.x, tile.x), tile.x + 1);
  const y = point.y - Math.min(Math.max(point.y, tile.y), tile.y + 1);
  return { x, y, length: Math.hypot(x, y) };
}
