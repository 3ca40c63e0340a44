// A point is `{x, y}`, and a wire is the pair of indices of the pegs at its ends.

export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

const side = (a, b, point) => (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);

/** Where two wires cross, or null. Wires that meet at a peg do not cross. */
export function crossing(pegs, first, second) {
  const [a, b, c, d] = [...first, ...second].map((index) => pegs[index]);
  const [fromA, fromB] = [side(c, d, a), side(c, d, b)];
  if (fromA * fromB >= 0 || side(a, b, c) * side(a, b, d) >= 0) return null;
  return along(a, b, fromA / (fromA - fromB));
}

/** The pegs, other than its own two, that a wire passes within `reach` of. */
export function pegsNear(pegs, wire, reach) {
  const [a, b] = wire.map((index) => pegs[index]);
  const lengthSquared = distance(a, b) ** 2 || 1;
  return pegs.filter((peg, index) => {
    const part = ((peg.x - a.x) * (b.x - a.x) + (peg.y - a.y) * (b.y - a.y)) / lengthSquared;
    return !wire.includes(index) && distance(peg, along(a, b, Math.max(0, Math.min(1, part)))) < reach;
  });
}

function along(a, b, part) {
  return { x: a.x + (b.x - a.x) * part, y: a.y + (b.y - a.y) * part };
}
