import { cellsAround, cellsOf } from "../kit/board.js";

/** Every straight run of `length` cells that keeps off the islands. */
export function berths(board, islands, length) {
  const run = (first, stride) => Array.from({ length }, (_, along) => first + along * stride);
  const runs = [];
  for (const cell of cellsOf(board)) {
    if ((cell % board.columns) + length <= board.columns) runs.push(run(cell, 1));
    if (Math.floor(cell / board.columns) + length <= board.rows) runs.push(run(cell, board.columns));
  }
  return runs.filter((cells) => !cells.some((cell) => islands.has(cell)));
}

/** The cells of each ship. No two touch, and all such fleets are equally likely. */
export function placeFleet(board, islands, lengths, random) {
  const choices = lengths.map((length) => berths(board, islands, length));
  for (;;) {
    const ships = choices.map(random.pick);
    const taken = new Set();
    const apart = ships.every((ship) => {
      if (ship.some((cell) => taken.has(cell))) return false;
      for (const cell of ship) for (const near of cellsAround(board, cell)) taken.add(near);
      return true;
    });
    if (apart) return ships;
  }
}

/** The same for a fleet so large that random berths would hardly ever be apart: each ship takes a free one. */
export function packFleet(board, islands, lengths, random) {
  for (;;) {
    const taken = new Set(islands);
    const ships = [];
    for (const length of lengths) {
      const ship = random.pick(berths(board, taken, length));
      if (!ship) break;
      for (const cell of ship) for (const near of cellsAround(board, cell)) taken.add(near);
      ships.push(ship);
    }
    if (ships.length === lengths.length) return ships;
  }
}
