// A laser is `{tiles, phase}`. It spans the two tiles of a doorway, and switches on and off by the turn.

const TURNS_ON = 5;
const TURNS_OFF = 3;
const PERIOD = TURNS_ON + TURNS_OFF;

/** A laser for each doorway. `doorways` lists their tiles, two by two. */
export function fitLasers(doorways, random) {
  return Array.from({ length: doorways.length / 2 }, (_, index) => ({
    tiles: doorways.slice(2 * index, 2 * index + 2),
    phase: random.int(0, PERIOD - 1),
  }));
}

/** Whether a laser is `on` after this many turns, and the `turnsLeft` until it switches. */
export function laserAt({ tiles, phase }, turn) {
  const age = (turn + phase) % PERIOD;
  const on = age < TURNS_ON;
  return { tiles, on, turnsLeft: (on ? TURNS_ON : PERIOD) - age };
}

/** Where a move made on this turn must not end: in the lasers that are on next. */
export function dangerFromLasers(lasers, turn) {
  return lasers.filter((laser) => laserAt(laser, turn + 1).on).flatMap((laser) => laser.tiles);
}
