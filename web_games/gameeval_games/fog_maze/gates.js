// Keys, locks, levers and gates. They are tiles of the map, and what they do depends on the explorer's
// `gear`: `{keys, raised}`, which are the letters of the keys in hand and the kind of gate that is open.

import { beside, DIRECTIONS } from "../kit/grid.js";
import { buildMaze, COLUMNS, DOOR, EVERY_TILE, FLOOR, floorOf, inRoom } from "./maze.js";

/** A key's lock is the same letter in upper case. */
export const KEYS = ["b", "g"];
export const LOCKS = KEYS.map((key) => key.toUpperCase());
export const GATES = ["1", "2"];
export const LEVER = "L";
export const FIRST_GEAR = { keys: "", raised: GATES[0] };

const MOVES = Object.keys(DIRECTIONS);

/** The tile and gear after a move from `tile`, or null if the way is blocked. */
export function moveFrom(map, tile, gear, direction) {
  const target = beside(tile, direction);
  const kind = map[target.y][target.x];
  if (kind === LEVER) return { tile, gear: { ...gear, raised: GATES.find((gate) => gate !== gear.raised) } };
  if (KEYS.includes(kind)) {
    const keys = KEYS.filter((key) => key === kind || gear.keys.includes(key)).join("");
    return { tile: target, gear: { ...gear, keys } };
  }
  return kind === FLOOR || isOpenDoorway(kind, gear) ? { tile: target, gear } : null;
}

export function isOpenDoorway(kind, { keys, raised }) {
  return kind === DOOR || kind === raised || (LOCKS.includes(kind) && keys.includes(kind.toLowerCase()));
}

/** A maze with the level's `fittings`, and the `farRooms` that take every key and a long walk to reach. */
export function buildGatedMaze(level, random) {
  for (;;) {
    const maze = buildMaze(level, random);
    const map = addFittings(maze, level.fittings, random);
    const visits = everyVisit(map, maze.start);
    const farRooms = maze.rooms.filter((room) => isFar(room, visits, level.fittings));
    if (farRooms.length > 0) return { ...maze, map, farRooms };
  }
}

function addFittings({ map, rooms, start }, { keys, gates, levers }, random) {
  const tiles = map.map((row) => [...row]);
  const put = ({ x, y }, kind) => {
    tiles[y][x] = kind;
  };

  const doors = random.shuffle(EVERY_TILE.filter(({ x, y }) => map[y][x] === DOOR));
  for (let gate = 0; gate < gates; gate++) put(doors.pop(), GATES[gate % GATES.length]);
  for (const lock of LOCKS.slice(0, keys)) put(doors.pop(), lock);

  const others = rooms.filter((room) => !inRoom(room, start));
  // A lever stands where a pillar could, so there is a way round it.
  const wideRooms = random.shuffle(others.filter((room) => room.right - room.left >= 2));
  for (const room of wideRooms.slice(0, levers)) put({ x: room.left + 1, y: room.top + 1 }, LEVER);
  // No walk has to cross a key, so only its lock can make it needed.
  const isAside = (tile) => MOVES.map((move) => beside(tile, move)).every(({ x, y }) => map[y][x] !== DOOR);
  const keyRooms = random.shuffle(others);
  for (const key of KEYS.slice(0, keys))
    put(random.pick(floorOf(keyRooms.pop(), tiles).filter(isAside)), key);
  return tiles.map((row) => row.join(""));
}

/** Each tile that can be reached, once for each gear that it can be reached with, nearest first. */
function everyVisit(map, start) {
  const seen = new Map();
  const isNew = ({ tile, gear }) => {
    const name = gear.keys + gear.raised;
    if (!seen.has(name)) seen.set(name, new Uint8Array(EVERY_TILE.length));
    const tiles = seen.get(name);
    const index = tile.y * COLUMNS + tile.x;
    if (tiles[index]) return false;
    tiles[index] = 1;
    return true;
  };

  const visits = [{ tile: start, gear: FIRST_GEAR, steps: 0, pulls: 0 }].filter(isNew);
  for (const { tile, gear, steps, pulls } of visits) {
    for (const direction of MOVES) {
      const next = moveFrom(map, tile, gear, direction);
      if (!next || !isNew(next)) continue;
      const pulled = next.gear.raised !== gear.raised;
      visits.push({ tile: next.tile, gear: next.gear, steps: steps + 1, pulls: pulls + Number(pulled) });
    }
  }
  return visits;
}

function isFar(room, visits, { keys, leastSteps, leastPulls }) {
  const inside = visits.filter(({ tile }) => inRoom(room, tile));
  if (inside.length === 0 || inside.some(({ gear }) => gear.keys.length < keys)) return false;
  return inside[0].steps >= leastSteps && inside[0].pulls >= leastPulls;
}
