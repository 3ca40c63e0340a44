// Which halls are joined, and what each holds. A hall is a cell `{x, y}` of a lattice.

import { beside, DIRECTIONS, sameTile, tilesIn } from "../kit/grid.js";
import { CROWN, GEM, KEYS, lockFor } from "./tiles.js";

/**
 * A plan that can be won: `{cells, links, last}`. The way in is from below, at `level.entry`.
 *
 * A cell has the `thing` that lies in it, if any, and may be a mere `passage`. A link has its two `ends`, and
 * perhaps a `lock`. `last` is the hall that is furthest in, behind every lock.
 */
export function drawPlan(level, random) {
  for (;;) {
    const plan = tryPlan(level, random);
    if (plan) return plan;
  }
}

/** The directions in which a cell has no neighbour. */
export function outerSides(cell, cells) {
  return Object.keys(DIRECTIONS).filter(
    (side) => !cells.some((other) => sameTile(other, beside(cell, side))),
  );
}

function tryPlan(level, random) {
  const cells = tilesIn({ left: 0, top: 0, right: level.columns - 1, bottom: level.rows - 1 });
  const first = cells.find((cell) => sameTile(cell, { x: level.entry, y: level.rows - 1 }));
  const links = growTree(cells, first, random);
  const rim = cells.filter((cell) => outerSides(cell, cells).length > 0);
  const last = random.shuffle(rim).sort((a, b) => b.route.length - a.route.length)[0];
  if (last.route.length < level.depth) return null;

  const locked = random.shuffle(last.route).slice(0, level.locks);
  for (const [index, link] of last.route.filter((each) => locked.includes(each)).entries()) {
    link.lock = lockFor(KEYS[index]);
  }
  for (const cell of cells) cell.zone = cell.route.filter((link) => link.lock).length;

  const linksOf = (cell) => links.filter((link) => link.ends.includes(cell));
  const deadEndsFirst = random.shuffle(cells).sort((a, b) => linksOf(a).length - linksOf(b).length);
  const isOnRoute = (cell) => last.route.some((link) => link.ends.includes(cell));
  if (level.crown) last.thing = CROWN;
  for (const [zone, key] of KEYS.slice(0, level.locks).entries()) {
    const hall = deadEndsFirst.find((cell) => cell.zone === zone && !isOnRoute(cell));
    if (!hall) return null;
    hall.thing = key;
  }
  const empty = () => deadEndsFirst.filter((cell) => !cell.thing && cell !== last);
  for (const hall of empty().slice(0, level.gems)) hall.thing = GEM;

  const crossings = empty().filter((cell) => linksOf(cell).length > 1);
  const loops = pairsOf(cells).filter(([a, b]) => a.zone === b.zone && !areLinked(a, b, links));
  if (crossings.length < level.passages || loops.length < level.loops) return null;
  for (const cell of random.shuffle(crossings).slice(0, level.passages)) cell.passage = true;
  for (const ends of random.shuffle(loops).slice(0, level.loops)) links.push({ ends });
  return { cells, links, last };
}

/** The links of a random spanning tree. Each cell is given its `route`: the links from `first` to it. */
function growTree(cells, first, random) {
  const pairs = pairsOf(cells);
  const links = [];
  first.route = [];
  while (links.length < cells.length - 1) {
    const ends = random.pick(pairs.filter(([a, b]) => Boolean(a.route) !== Boolean(b.route)));
    const [from, to] = ends[0].route ? ends : [ends[1], ends[0]];
    links.push({ ends });
    to.route = [...from.route, links.at(-1)];
  }
  return links;
}

/** Every two cells that touch, the left or upper one first. */
function pairsOf(cells) {
  const follows = (a, b) => sameTile(beside(a, "right"), b) || sameTile(beside(a, "down"), b);
  return cells.flatMap((a) => cells.filter((b) => follows(a, b)).map((b) => [a, b]));
}

const areLinked = (a, b, links) => links.some(({ ends }) => ends.includes(a) && ends.includes(b));
