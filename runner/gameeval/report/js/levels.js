import { comparisonLink } from "./address.js";
import { el } from "./dom.js";
import { episodeName } from "./episodes.js";
import { agentLabel } from "./labels.js";

const LEVEL_GROUPS = {
  first: ([first]) => ["Won only by ", agentLabel(first.row)],
  second: ([, second]) => ["Won only by ", agentLabel(second.row)],
  both: () => "Won by both",
  neither: () => "Lost by both",
  unscored: () => "Not scored for both",
};

function groupOf(pair) {
  if (pair.some((episode) => episode.score === null)) return "unscored";
  const [first, second] = pair.map((episode) => episode.status === "success");
  if (first === second) return first ? "both" : "neither";
  return first ? "first" : "second";
}

/** The pairs of episodes behind a difference between two rows. The levels that only one of them won come first. */
export function sharedLevels({ episodes }, firstRow, secondRow) {
  const tries = (row) => episodes.filter((it) => it.row === row && it.isPaired);
  const theirs = new Map(tries(secondRow).map((it) => [it.level, it]));
  const order = Object.keys(LEVEL_GROUPS);
  return tries(firstRow)
    .filter((it) => firstRow !== secondRow && theirs.has(it.level))
    .map((it) => [it, theirs.get(it.level)])
    .sort((a, b) => order.indexOf(groupOf(a)) - order.indexOf(groupOf(b)));
}

/** A link to each level, by who won it. `current` is the level on show, if one is. */
export function levelList(levels, current) {
  const link = (pair) => {
    const name = episodeName(pair[0]);
    if (!pair.every((it) => it.isPlayed)) return el("span.absent", { title: "Not played by both" }, name);
    return el(
      "a.button",
      { href: comparisonLink(...pair), "aria-current": pair[0].level === current && "page" },
      name,
    );
  };
  const groups = Object.entries(LEVEL_GROUPS).map(([name, title]) => {
    const pairs = levels.filter((pair) => groupOf(pair) === name);
    return (
      pairs.length && [el("dt", null, title(pairs[0]), ` (${pairs.length})`), el("dd", null, pairs.map(link))]
    );
  });
  return el("dl.levels", null, groups);
}
