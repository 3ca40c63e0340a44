// Here a cell is a number, y * width + x, because the search for a puzzle visits thousands of positions.

const MAX_POSITIONS = 2500;

/**
 * A puzzle that takes exactly `par` pushes at best, with no crate on a target or on ice at the start.
 * It is solvable because it is found by pulling the crates away from their targets.
 * The starred crates and targets come first in their lists.
 */
export function buildPuzzle(level, random) {
  for (;;) {
    const room = buildRoom(level, random);
    if (!room) continue;
    const spots = random.shuffle(room.cells);
    const targets = inOrder(spots.splice(0, level.crates), room.starred);
    const ice = spots.slice(0, level.ice ?? 0).sort(ascending);
    for (const cell of ice) room.ice[cell] = 1;
    const starts = positionsAtDepth(room, targets, level.par).filter(
      ({ crates }) => !crates.some((crate) => targets.includes(crate) || room.ice[crate]),
    );
    if (starts.length === 0) continue;

    const { crates, player } = random.pick(starts);
    const toTile = (cell) => ({ x: cell % room.width, y: Math.floor(cell / room.width) });
    return {
      map: room.map,
      targets: targets.map(toTile),
      ice: ice.map(toTile),
      crates: crates.map(toTile),
      player: toTile(random.pick(reach(room, crates, player))),
    };
  }
}

const ascending = (a, b) => a - b;

/** Crates of one kind are alike, so each kind is sorted to give a position one spelling. */
function inOrder(crates, starred) {
  if (starred === 0) return crates.sort(ascending);
  return [...crates.slice(0, starred).sort(ascending), ...crates.slice(starred).sort(ascending)];
}

/** A walled room with blocks in it, or null if they cut it in two. */
function buildRoom({ width, height, blocks, starred = 0 }, random) {
  const all = Array.from({ length: width * height }, (_, cell) => cell);
  const inside = all.filter((cell) => cell > width && cell < width * (height - 1) && (cell + 1) % width > 1);
  const cells = random.shuffle(inside).slice(blocks);
  const floor = Uint8Array.from(all, (cell) => cells.includes(cell));
  const map = Array.from({ length: height }, (_, y) =>
    Array.from({ length: width }, (_, x) => (floor[y * width + x] ? "." : "#")).join(""),
  );
  const room = {
    width,
    cells,
    floor,
    map,
    starred,
    ice: new Uint8Array(all.length),
    steps: [-width, width, -1, 1],
  };
  return reach(room, [], cells[0]).length === cells.length ? room : null;
}

/** The cells that the player can walk to. */
function reach(room, crates, player) {
  const free = room.floor.slice();
  for (const cell of [...crates, player]) free[cell] = 0;
  const cells = [player];
  for (const cell of cells) {
    for (const step of room.steps) {
      if (!free[cell + step]) continue;
      free[cell + step] = 0;
      cells.push(cell + step);
    }
  }
  return cells;
}

/**
 * Positions that are `depth` pulls from the solved one and no fewer, by breadth-first search.
 * Roomy layouts have too many to search and make dull puzzles, so they give none.
 */
function positionsAtDepth(room, targets, depth) {
  const seen = new Map();
  const isNew = (position) => {
    const key = position.crates.reduce((sum, crate) => sum * room.floor.length + crate, 0);
    const places = seen.get(key) ?? [];
    if (places.includes(position.player)) return false;
    position.area = reach(room, position.crates, position.player);
    seen.set(key, places.concat(position.area));
    return true;
  };

  const standing = room.cells.filter((cell) => !targets.includes(cell));
  let layer = standing.map((player) => ({ crates: targets, player })).filter(isNew);
  for (let pulled = 0; pulled < depth; pulled++) {
    if (seen.size > MAX_POSITIONS) return [];
    layer = layer.flatMap((position) => pulls(room, position)).filter(isNew);
  }
  return layer;
}

function pulls(room, { crates, area }) {
  const isFree = (cell) => room.floor[cell] && !crates.includes(cell);
  const positions = [];
  for (const crate of crates) {
    for (const step of room.steps) {
      // A crate that came this way stopped on ice only if something was ahead of it.
      if (room.ice[crate] && isFree(crate - step)) continue;
      for (let from = crate + step; isFree(from); from += step) {
        const player = from + step;
        if (area.includes(from) && area.includes(player)) {
          const moved = crates.map((other) => (other === crate ? from : other));
          positions.push({ crates: inOrder(moved, room.starred), player });
        }
        if (!room.ice[from]) break;
      }
    }
  }
  return positions;
}
