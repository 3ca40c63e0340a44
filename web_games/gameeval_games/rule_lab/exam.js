// The exam is set first, and the rule is then drawn from those that it examines well. An exam that was
// built around the rule would give the rule away to a player who had made no experiment.
import { hidden, shown } from "../kit/random.js";
import { ATTRIBUTES, pieceWith, ROW_LENGTH } from "./pieces.js";
import { kindsOf } from "./rules.js";

const POOL_SIZE = 160;
/** The exam has at least this many specimens that the rule accepts, and as many that it rejects. */
const FEWEST_OF_A_VERDICT = 3;

/** One attribute along a row. Often it keeps to a few traits, or rules such as "no piece is small" would rarely hold. */
function randomTraits(traits) {
  const allowed = shown.chance(0.5)
    ? traits
    : shown.shuffle(traits).slice(0, shown.int(1, traits.length - 1));
  return Array.from({ length: ROW_LENGTH }, () => shown.pick(allowed));
}

function randomPool() {
  const pool = new Map();
  while (pool.size < POOL_SIZE) {
    const [colours, shapes, sizes] = Object.values(ATTRIBUTES).map(randomTraits);
    const specimen = colours.map((colour, place) => pieceWith(colour, shapes[place], sizes[place]));
    // Plainer rows are the ones that a player is likely to have tested.
    if (new Set(specimen).size >= 3) pool.set(String(specimen), specimen);
  }
  return [...pool.values()];
}

/** Each rule with its kind and its verdicts on the pool. Of several wordings of one rule, the first is kept. */
function candidatesOf(kinds, pool) {
  const candidates = new Map();
  for (const [kind, rules] of kinds.entries()) {
    for (const rule of rules) {
      const verdicts = pool.map((specimen) => Number(rule.accepts(specimen)));
      const key = verdicts.join("");
      if (!candidates.has(key)) candidates.set(key, { rule, kind, verdicts, tally: [0, 0] });
    }
  }
  return [...candidates.values()];
}

/** How many pairs of rules a specimen tells apart for the first time, plus how many rules lack its verdict. */
function worth(groups, index) {
  let total = 0;
  for (const group of groups) {
    let accepting = 0;
    for (const { verdicts, tally } of group) {
      accepting += verdicts[index];
      if (tally[verdicts[index]] < FEWEST_OF_A_VERDICT) total++;
    }
    total += accepting * (group.length - accepting);
  }
  return total;
}

/** An exam of `length` specimens, and the rules whose answers to it are mixed and unlike any other rule's. */
function draftExam(kinds, length) {
  const pool = randomPool();
  const candidates = candidatesOf(kinds, pool);
  const chosen = [];
  // The rules of a group agree on every specimen chosen so far.
  let groups = [candidates];
  while (chosen.length < length) {
    const worths = pool.map((_, index) => (chosen.includes(index) ? -1 : worth(groups, index)));
    const best = worths.indexOf(Math.max(...worths));
    chosen.push(best);
    for (const { verdicts, tally } of candidates) tally[verdicts[best]]++;
    groups = groups
      .flatMap((group) => [0, 1].map((verdict) => group.filter(({ verdicts }) => verdicts[best] === verdict)))
      .filter((group) => group.length > 0);
  }
  const alone = groups.filter((group) => group.length === 1).flat();
  return {
    specimens: shown.shuffle(chosen.map((index) => pool[index])),
    examined: alone.filter(({ tally }) => Math.min(...tally) >= FEWEST_OF_A_VERDICT),
  };
}

/** The exam's `specimens` and the secret `rule` for a level. Each kind of rule is as likely as any other. */
export function setExam(level) {
  const kinds = kindsOf(level.family);
  for (;;) {
    const { specimens, examined } = draftExam(kinds, level.questions);
    const byKind = kinds.map((_, index) => examined.filter(({ kind }) => kind === index));
    if (byKind.every((rules) => rules.length > 0))
      return { specimens, rule: hidden.pick(hidden.pick(byKind)).rule };
  }
}
