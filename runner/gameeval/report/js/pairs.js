import { cell, el, fill, headRow, section } from "./dom.js";
import { decimal, points } from "./format.js";
import { agentLabel, verdictBadge } from "./labels.js";
import { figure, METRICS, meter, openRange, rangeNote } from "./meter.js";

const SIGNIFICANT = 0.05;
const FEW_PAIRS = 6;

function pText(value) {
  if (value === null) return "–";
  return value < 0.001 ? "<0.001" : value.toFixed(3);
}

export function pairedDifferences({ standings, comparisons }) {
  if (!comparisons.length) return null;
  const rows = new Map(standings.map((row) => [row.label, row]));
  const scales = ["normalised", "normalisedFair"].filter((name) => comparisons.some((pair) => pair[name]));
  const body = comparisons.map((pair) => {
    const [first, second] = [rows.get(pair.first), rows.get(pair.second)];
    const { success, pValue, progress } = pair.lead;
    const leader = success?.value < 0 ? second : first;
    const clear = success && pValue < SIGNIFICANT;
    const range = openRange(pair);
    const bar = meter(success, clear ? leader : { colour: "var(--line-strong)" }, [-1, 1], range);
    const difference = success ? figure(success, points) : el("span.absent", null, "undecided");
    const names = [agentLabel(first), el("small", null, "minus"), agentLabel(second)];
    return el(
      "tr",
      null,
      el("th", { scope: "row" }, el("div.versus", null, names)),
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
  });
  const head = headRow(
    "Agents",
    "Success, in points",
    "Won by one only",
    "p",
    "Progress",
    ...scales.map((name) => METRICS[name].title),
    "Pairs",
    "Boundary",
  );
  const hint = "Each pair is one level, played by both. A bar has its agent's colour where p is under 0.05.";
  const shown = el("tbody", null, body);
  const narrow = ({ target: { value } }) =>
    fill(
      shown,
      body.filter(
        (_, place) => !value || [comparisons[place].first, comparisons[place].second].includes(value),
      ),
    );
  const options = standings.map(({ label }) => el("option", { value: label }, label));
  const select = el("select", { onchange: narrow }, el("option", { value: "" }, "all"), options);
  const filter =
    comparisons.length > FEW_PAIRS && el("div.controls", null, el("label", null, "Agent", select));
  return section(
    "pairs",
    "Head to head",
    hint,
    filter,
    el("div.card", null, el("table.cards", null, head, shown)),
  );
}
