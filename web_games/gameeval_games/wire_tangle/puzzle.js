import { crossing, distance, pegsNear } from "./geometry.js";

export const PEG_RADIUS = 14;

const CENTRE = { x: 320, y: 260 };
const PEG_SPACING = 72;
/** Wide enough that no wire touches a peg once the layout is shrunk and rounded. */
const WIRE_CLEARANCE = 28;
const SHUFFLES = 20;
const MOST_STRETCH = 1.05;

/** Every crossing of two wires, and every wire that runs over a peg: `{at, wires}`. */
export function findShorts(pegs, wires) {
  return wires.flatMap((wire, index) => [
    ...pegsNear(pegs, wire, PEG_RADIUS).map((at) => ({ at, wires: [wire] })),
    ...wires
      .slice(0, index)
      .map((other) => ({ at: crossing(pegs, wire, other), wires: [wire, other] }))
      .filter(({ at }) => at),
  ]);
}

/** The wires that are longer than `reach`, as shorts that are at no one place. */
export function findOverstretched(pegs, wires, reach = Infinity) {
  return wires
    .filter(([a, b]) => distance(pegs[a], pegs[b]) > reach)
    .map((wire) => ({ at: null, wires: [wire] }));
}

/** Wires are laid without a short first, and only then are their pegs shuffled, so there is a solution. */
export function buildPuzzle(level, shown, hidden) {
  const { layout, wires } = layCircuit(level, shown);
  const starts = Array.from({ length: SHUFFLES }, () => shown.shuffle(ring(level.pegs)));
  const shorts = starts.map((start) => findShorts(start, wires).length);
  const pegs = starts[shorts.indexOf(Math.max(...shorts))];
  for (;;) {
    const solution = disguise(layout, hidden);
    if (!level.solders || isDirect(pegs, solution)) return { wires, pegs, solution };
  }
}

/** Whether the pegs can go to their `homes` in one move each, in some order. */
function isDirect(pegs, homes) {
  const waiting = new Set(pegs.keys());
  const isFree = (peg) =>
    [...waiting].every((other) => other === peg || distance(pegs[other], homes[peg]) >= 2 * PEG_RADIUS);
  while (waiting.size > 0) {
    if (!waiting.delete([...waiting].find(isFree))) return false;
  }
  return true;
}

function layCircuit(level, random) {
  for (;;) {
    const layout = scatter(level.pegs, random);
    const wires = joinNearest(layout).slice(0, level.wires);
    const isTied = (_, peg) => wires.filter((wire) => wire.includes(peg)).length >= 2;
    const tooLong = level.reach ? findOverstretched(layout, wires, level.reach / MOST_STRETCH - 2) : [];
    if (wires.length === level.wires && layout.every(isTied) && tooLong.length === 0)
      return { layout, wires };
  }
}

function scatter(count, random) {
  const pegs = [];
  while (pegs.length < count) {
    const peg = { x: CENTRE.x + random.int(-250, 250), y: CENTRE.y + random.int(-170, 170) };
    if (pegs.every((other) => distance(peg, other) >= PEG_SPACING)) pegs.push(peg);
  }
  return pegs;
}

/** As many wires as fit without a short, shortest first. */
function joinNearest(pegs) {
  const length = ([a, b]) => distance(pegs[a], pegs[b]);
  const pairs = pegs.flatMap((_, b) => Array.from({ length: b }, (_, a) => [a, b]));
  const wires = [];
  for (const wire of pairs.sort((first, second) => length(first) - length(second))) {
    if (pegsNear(pegs, wire, WIRE_CLEARANCE).length > 0) continue;
    if (!wires.some((other) => crossing(pegs, wire, other))) wires.push(wire);
  }
  return wires;
}

function ring(count) {
  return Array.from({ length: count }, (_, index) => {
    const angle = (2 * Math.PI * index) / count;
    return {
      x: Math.round(CENTRE.x + 260 * Math.sin(angle)),
      y: Math.round(CENTRE.y - 180 * Math.cos(angle)),
    };
  });
}

/** Flipping and stretching a solution gives another, so twin worlds hold different answers to one puzzle. */
function disguise(layout, random) {
  const stretch = () => random.pick([-1, 1]) * random.float(0.85, MOST_STRETCH);
  const [across, down] = [stretch(), stretch()];
  return layout.map(({ x, y }) => ({
    x: Math.round(CENTRE.x + (x - CENTRE.x) * across),
    y: Math.round(CENTRE.y + (y - CENTRE.y) * down),
  }));
}
