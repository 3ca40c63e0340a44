// What can be seen from where the player stands. The view is a quarter turn wide.

import { distance, FLOOR, isSolid, isThing, middleOf } from "./tiles.js";

const RAYS = 213;
// Less than this is a sliver that nobody could make out.
const FEWEST_RAYS = 4;
const LEGIBLE_SHARE_OF_RANGE = 0.7;
const THING_RADIUS = 0.3;
// A little more than the posts of a doorway's frame.
const POST_WIDTH = 0.1;
/** In a list of sightings: there is no wall on this tile, but a thing on it would be out of view. */
const GLIMPSED = ",";

/** A place and a heading, in degrees clockwise from up the map. */
export class Eye {
  constructor({ x, y }, heading) {
    this.x = x;
    this.y = y;
    this.sin = Math.sin((heading * Math.PI) / 180);
    this.cos = Math.cos((heading * Math.PI) / 180);
  }

  /** A line so far ahead and to the right, as a line on the map. */
  onMap(ahead, right) {
    return { x: ahead * this.sin + right * this.cos, y: right * this.sin - ahead * this.cos };
  }

  /** How far a point of the map is ahead and to the right. */
  locate(x, y) {
    const [east, south] = [x - this.x, y - this.y];
    return { ahead: east * this.sin - south * this.cos, right: east * this.cos + south * this.sin };
  }
}

/**
 * Call `enter(tile, side, margin)` for each tile that a ray enters, until it returns false. `margin` is how
 * far from the nearer end of that side the ray crosses it.
 */
function castRay(tiles, eye, line, range, enter) {
  const length = Math.hypot(line.x, line.y);
  const [strideX, strideY] = [length / Math.abs(line.x), length / Math.abs(line.y)];
  let [x, y] = [Math.floor(eye.x), Math.floor(eye.y)];
  let nextX = strideX * (line.x < 0 ? eye.x - x : x + 1 - eye.x);
  let nextY = strideY * (line.y < 0 ? eye.y - y : y + 1 - eye.y);
  while (Math.min(nextX, nextY) < range) {
    const reached = Math.min(nextX, nextY) / length;
    const along = (nextX < nextY ? eye.y + line.y * reached : eye.x + line.x * reached) % 1;
    let side;
    if (nextX < nextY) {
      x += Math.sign(line.x);
      nextX += strideX;
      side = line.x > 0 ? "left" : "right";
    } else {
      y += Math.sign(line.y);
      nextY += strideY;
      side = line.y > 0 ? "up" : "down";
    }
    if (!enter(tiles[y][x], side, Math.min(along, 1 - along))) return;
  }
}

/** The tiles in view, as a map to `{rays, sides}`: how many rays reach each, and by which sides. */
export function castView(tiles, eye, range, blocksView) {
  const view = new Map([[tiles[Math.floor(eye.y)][Math.floor(eye.x)], { rays: RAYS, sides: [] }]]);
  const enter = (tile, side, margin) => {
    if (!view.has(tile)) view.set(tile, { rays: 0, sides: [] });
    const seen = view.get(tile);
    seen.rays++;
    if (!seen.sides.includes(side)) seen.sides.push(side);
    return !blocksView(tile, margin);
  };
  for (let ray = 0; ray < RAYS; ray++)
    castRay(tiles, eye, eye.onMap(1, (2 * ray) / (RAYS - 1) - 1), range, enter);
  return view;
}

const hidesWhatIsBehind = (tile, margin) => isSolid(tile.kind) || (tile.doorway && margin < POST_WIDTH);

/** What a player could make out on the screen, as `[x, y, kind]` in reading order. It errs towards less. */
export function listSightings(tiles, eye, range) {
  const view = castView(tiles, eye, range * LEGIBLE_SHARE_OF_RANGE, hidesWhatIsBehind);
  const things = [...view.keys()].filter((tile) => isThing(tile.kind));

  function showsMiddle(tile) {
    const middle = middleOf(tile);
    const { ahead, right } = eye.locate(middle.x, middle.y);
    if (ahead < 0.5 || Math.abs(right) > 0.95 * ahead) return false;
    const isInFront = (thing) => {
      const other = eye.locate(thing.x + 0.5, thing.y + 0.5);
      return other.ahead < ahead && Math.abs(other.right - (right * other.ahead) / ahead) < THING_RADIUS;
    };
    let isClear = !things.some(isInFront);
    castRay(tiles, eye, eye.onMap(ahead, right), distance(eye, middle), (passed, _, margin) => {
      isClear &&= !hidesWhatIsBehind(passed, margin);
      return isClear;
    });
    return isClear;
  }

  function appearance(tile) {
    if (isSolid(tile.kind)) return tile.kind;
    if (!showsMiddle(tile)) return GLIMPSED;
    return isThing(tile.kind) ? tile.kind : FLOOR;
  }

  const legible = tiles.flat().filter((tile) => view.get(tile)?.rays >= FEWEST_RAYS);
  return legible.map((tile) => [tile.x, tile.y, appearance(tile)]);
}
