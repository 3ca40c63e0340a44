import { comparisonLink } from "./address.js";
import { cell, chooser, el, fill, headRow, section } from "./dom.js";
import { decimal, points } from "./format.js";
import { agentLabel, isDoubtful, verdictBadge } from "./labels.js";
import { levelList, sharedLevels } from "./levels.js";
import { figure, METRICS, meter, openRange, rangeNote } from "./meter.js";

const SIGNIFICANT = 0.05;
const FEW_PAIRS = 6;

function pText(value) {
  if (value === null) return "–";
  return value < 0.001 ? "<0.001" : value.toFixed(3);
}

export function pairedDifferences(report, address) {
  const { standings, comparisons } = report.summary;
  if (!comparisons.length) return null;
  const scales = ["normalised", "normalisedFair"].filter((name) => comparisons.some((pair) => pair[name]));
  const titles = scales.map((name) => METRICS[name].title);
  const headings = [
    "Agents",
    "Success, in points",
    "Won by one only",
    "p",
    "Progress",
    ...titles,
    "Pairs",
    "Boundary",
  ];
  const rows = comparisons.map((pair) => pairRows(report, pair, scales, headings.length));
  const shown = el("tbody");
  address.watch(["versus"], () => {
    const wanted = address.get("versus");
    const isWanted = ({ first, second }) => !wanted || first === wanted || second === wanted;
    fill(
      shown,
      rows.filter((_, place) => isWanted(comparisons[place])),
    );
  });
  const options = [["", "all"], ...standings.map(({ label }) => [label, label])];
  const filter = el(
    "div.controls",
    null,
    chooser(address, "versus", "Agent", options, (versus) => address.choose({ versus }, "#pairs")),
  );
  address.watch(["versus"], () => {
    filter.hidden = comparisons.length <= FEW_PAIRS && !address.get("versus");
  });
  const hint = "Each pair is one level, played by both. A bar has its agent's colour where p is under 0.05.";
  const table = el("table.cards", null, headRow(...headings), shown);
  return section("pairs", "Head to head", hint, filter, el("div.card", null, table));
}

/** A difference, and a row below it that opens to list its levels. */
function pairRows(report, pair, scales, width) {
  const rowOf = (label) => report.summary.standings.find((row) => row.label === label);
  const [first, second] = [rowOf(pair.first), rowOf(pair.second)];
  const { success, pValue, progress } = pair.lead;
  const leader = success?.value < 0 ? second : first;
  // A lead that may rest on a leak is no lead.
  const clear = success && pValue < SIGNIFICANT && !isDoubtful(pair.boundary);
  const range = openRange(pair);
  const bar = meter(success, clear ? leader : { colour: "var(--line-strong)" }, [-1, 1], range);
  const difference = success ? figure(success, points) : el("span.absent", null, "undecided");
  const names = [agentLabel(first), el("small", null, "minus"), agentLabel(second)];
  const levels = sharedLevels(report, first, second);
  const listing = el("tr.listing", { hidden: true });
  const onclick = ({ currentTarget }) => {
    listing.hidden = !listing.hidden;
    currentTarget.ariaExpanded = !listing.hidden;
    fill(listing, !listing.hidden && el("td", { colspan: width }, levelList(levels)));
  };
  const links = [
    el("a", { href: comparisonLink(...levels[0]) }, "Play side by side"),
    el("button.link", { "aria-expanded": "false", onclick }, "Levels"),
  ];
  const figures = el(
    "tr",
    { "data-verdict": pair.boundary },
    el("th", { scope: "row" }, el("div.versus", null, names), el("small.pair-links", null, links)),
    cell("Success, in points", el("div.plotted", null, difference, bar), rangeNote(range, points)),
    cell("Won by one only", pair.unscored ? "–" : `${pair.onlyFirst} : ${pair.onlySecond}`),
    cell("p", el(clear ? "b" : "span", null, pText(pValue))),
    cell("Progress", figure(progress, points)),
    // A score has no bounds, so nothing says what the unscored episodes could have done to it.
    scales.map((name) => cell(METRICS[name].title, figure(pair.unscored ? null : pair[name], decimal))),
    cell(
      "Pairs",
      el("span.figure", null, `${pair.pairs}${pair.unscored ? ` of ${pair.pairs + pair.unscored}` : ""}`),
    ),
    cell("Boundary", verdictBadge(pair.boundary)),
  );
  return [figures, listing];
}
