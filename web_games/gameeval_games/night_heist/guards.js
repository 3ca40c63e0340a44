import { beside, DIRECTIONS, sameTile, tilesIn } from "../kit/grid.js";
import { dangerFromLasers } from "./lasers.js";
import { around, GALLERIES, isFloor, isWalkable, LONGEST_WALK, tileId, walksFrom } from "./museum.js";

/** In tiles. It is far enough that any guard who could catch the thief on the next turn is on show. */
export const HEARING = 5.5;
const BEAM_LENGTH = 3;
const ROUTE_TURNS = { least: 14, most: 40 };
const TURNS_TO_WIN = 2 * LONGEST_WALK + 16;
const TURNS_TO_WIN_WITH_VAULT = 180;

export const inEarshot = (a, b) => Math.hypot(a.x - b.x, a.y - b.y) <= HEARING;

/** A route is a loop of poses, `{x, y, facing}`, one for each turn. */
export const poseAt = (route, turn) => route[turn % route.length];

/** The tiles that a guard's torch lights: three rays that fan out from the tile ahead, over bare floor. */
export function beamOf(map, pose) {
  const { x, y } = DIRECTIONS[pose.facing];
  const first = beside(pose, pose.facing);
  if (!isFloor(map, first)) return [];
  const lit = [first];
  for (const side of [-1, 0, 1]) {
    for (let reach = 2; reach <= BEAM_LENGTH; reach++) {
      const tile = { x: pose.x + x * reach + y * side, y: pose.y + y * reach + x * side };
      if (!isFloor(map, tile)) break;
      lit.push(tile);
    }
  }
  return lit;
}

/** Where a move made on this turn must not end: where the guard stands now, and what he has next. */
export function dangerFrom(map, route, turn) {
  const next = poseAt(route, turn + 1);
  return [poseAt(route, turn), next, ...beamOf(map, next)];
}

export function allDanger(map, routes, lasers, turn) {
  return [...routes.flatMap((route) => dangerFrom(map, route, turn)), ...dangerFromLasers(lasers, turn)];
}

/** Routes that start out of earshot, and that leave a way to every safe, on to any vault, and back. */
export function planPatrols(museum, { safes, vault, lasers }, count, random) {
  const errands = safes.map((safe) => (vault ? [safe, vault] : [safe]));
  for (;;) {
    const posts = random.shuffle(GALLERIES.filter((gallery) => gallery !== museum.lobby));
    const routes = posts.slice(0, count).map((gallery) => planRoute(museum, gallery, random));
    const dangers = Array.from(
      { length: vault ? TURNS_TO_WIN_WITH_VAULT : TURNS_TO_WIN },
      (_, turn) => new Set(allDanger(museum.map, routes, lasers, turn).map(tileId)),
    );
    if (errands.every((stops) => canRob(museum, stops, dangers))) return routes;
  }
}

/** A round of three stops, the first of them in the guard's own gallery. */
function planRoute({ map, entry }, gallery, random) {
  const stopIn = (room) => random.pick(tilesIn(room).filter((tile) => isFloor(map, tile)));
  const near = GALLERIES.filter(
    ({ left, top }) => Math.abs(left - gallery.left) + Math.abs(top - gallery.top) <= 6,
  );
  for (;;) {
    const stops = [gallery, random.pick(near), random.pick(near)].map(stopIn);
    if (inEarshot(stops[0], entry)) continue;
    const moves = stops.flatMap((stop, index) => walksFrom(map, stop).get(tileId(stops[(index + 1) % 3])));
    if (moves.length < ROUTE_TURNS.least || moves.length > ROUTE_TURNS.most) continue;
    let tile = stops[0];
    return moves.map((facing) => {
      const pose = { ...tile, facing };
      tile = beside(tile, facing);
      return pose;
    });
  }
}

/** Whether a thief who knew the routes could open `stops` in order and leave. */
function canRob({ map, entry }, stops, dangers) {
  // Every place that he could be, by the number of stops that he has opened.
  let places = [[entry], ...stops.map(() => [])];
  for (const danger of dangers) {
    const unseen = (tile) => isWalkable(map, tile) && !danger.has(tileId(tile));
    const moveOn = (tiles) => tiles.flatMap((tile) => [tile, ...around(tile)]);
    const atStops = stops.map((stop, opened) =>
      places[opened].filter((tile) => around(stop).some((spot) => sameTile(spot, tile))),
    );
    places = places.map((tiles, opened) =>
      distinct([...moveOn(tiles), ...(atStops[opened - 1] ?? [])].filter(unseen)),
    );
    if (places.at(-1).some((tile) => sameTile(tile, entry))) return true;
  }
  return false;
}

const distinct = (tiles) => [...new Map(tiles.map((tile) => [tileId(tile), tile])).values()];
