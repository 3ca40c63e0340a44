import { cell, el, headRow, section } from "./dom.js";
import { count, percent, spending } from "./format.js";
import { agentLabel, SEPARATIONS, verdictBadges } from "./labels.js";
import { figure, METRICS, meter, openRange, rangeNote } from "./meter.js";

export function leaderboard({ standings }, showEpisodes) {
  const metrics = ["progress", "normalised", "normalisedFair", "score"].filter(
    (name) => !name.startsWith("normalised") || standings.some((row) => row[name]),
  );
  const titles = metrics.map((name) => METRICS[name].title);
  const headings = ["Agent", "Success", ...titles, "Planned", "Scored", "Errored", "Boundary"];
  const isSeparated = standings.some((row) => row.separation);
  if (isSeparated) headings.push("Separation");
  const bodies = [...new Set(standings.map((row) => row.division))].map((division) => {
    const rows = standings.filter((row) => row.division === division);
    return el(
      "tbody",
      { "data-unranked": rows[0].unranked },
      el("tr.division", null, el("th", { colspan: headings.length, scope: "rowgroup" }, division)),
      rows.map((row) => standing(row, metrics, isSeparated, showEpisodes)),
    );
  });
  const hint =
    "With 95% intervals. A normalised score is 0 for the random agent, and 1 for the solver or the fair player.";
  return section(
    "leaderboard",
    "Leaderboard",
    hint,
    el("div.card", null, el("table.cards", null, headRow(...headings), bodies)),
  );
}

function standing(row, metrics, isSeparated, showEpisodes) {
  const facts = [
    count(row.games.length, "game"),
    row.unplayed && `${row.unplayed} not played`,
    row.agentErrors && count(row.agentErrors, "agent error"),
    row.unrepeatable && `${row.unrepeatable} may not repeat`,
    row.usage && spending(row.usage),
    row.invalidRate && `${percent(row.invalidRate)} invalid actions`,
  ];
  const range = openRange(row);
  const bar = meter(row.success, row, [0, 1], range);
  const name = el("button.link", { onclick: () => showEpisodes({ agent: row.label }) }, agentLabel(row));
  return el(
    "tr",
    { "data-verdict": row.boundary },
    el("th", { scope: "row" }, name, el("small", null, facts.filter(Boolean).join(" · "))),
    cell("Success", el("div.plotted", null, figure(row.success, percent), bar), rangeNote(range, percent)),
    metrics.map((name) => cell(METRICS[name].title, figure(row[name], METRICS[name].form))),
    cell("Planned", String(row.planned)),
    cell("Scored", String(row.scored)),
    cell("Errored", el(row.errored ? "b.warned" : "span", null, String(row.errored))),
    cell("Boundary", el("div.badges", null, verdictBadges(row))),
    isSeparated &&
      cell(
        "Separation",
        el("span.status.separation", { title: SEPARATIONS[row.separation] }, row.separation ?? "–"),
      ),
  );
}
