// What numbers prove. A clue is `{cells, total}`: the mines on those cells weigh that much.
// A set of totals is held as bits, so bit 3 stands for a total of 3.

/** Each `{cell, mined}` that one clue proves, or failing that and if `comparesNumbers`, that two do. */
export function prove(clues, weights, comparesNumbers) {
  const proofs = clues.flatMap(({ cells, total }) => settle(cells, 1 << total, weights));
  if (proofs.length > 0 || !comparesNumbers) return proofs;
  return clues.flatMap((a, index) => clues.slice(0, index).flatMap((b) => compare(a, b, weights)));
}

/** The totals that mines on some of `cells` can make. */
const totalsOf = (cells, weights) => cells.reduce((totals, cell) => totals | (totals << weights[cell]), 1);

/** The cells that must be mined, or must be safe, if their total is one of `allowed`. */
function settle(cells, allowed, weights) {
  return cells.flatMap((cell) => {
    const others = cells.filter((other) => other !== cell);
    const rest = totalsOf(others, weights);
    if (!(rest & allowed)) return [{ cell, mined: true }];
    return (rest << weights[cell]) & allowed ? [] : [{ cell, mined: false }];
  });
}

/** Two clues must agree on the total of the cells that they share. */
function compare(a, b, weights) {
  const shared = a.cells.filter((cell) => b.cells.includes(cell));
  if (shared.length === 0) return [];
  const own = ({ cells }) => cells.filter((cell) => !shared.includes(cell));
  const parts = [shared, own(a), own(b)];
  const possible = parts.map((cells) => totalsOf(cells, weights));
  const allowed = [0, 0, 0];
  for (let common = 0; common <= Math.min(a.total, b.total); common++) {
    const split = [common, a.total - common, b.total - common];
    if (split.every((total, part) => possible[part] & (1 << total)))
      for (const [part, total] of split.entries()) allowed[part] |= 1 << total;
  }
  return parts.flatMap((cells, part) => settle(cells, allowed[part], weights));
}
