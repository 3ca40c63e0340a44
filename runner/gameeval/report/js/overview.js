import { el, section } from "./dom.js";
import { EpisodeList } from "./episodes.js";
import { count } from "./format.js";
import { gameChart } from "./games.js";
import { guide } from "./guide.js";
import { leaderboard } from "./leaderboard.js";
import { pairedDifferences } from "./pairs.js";
import { usageTable } from "./usage.js";

const WARNING_FILTERS = {
  leak: { boundary: "leak" },
  inconclusive: { boundary: "inconclusive" },
  env_error: { status: "env_error" },
  agent_error: { status: "agent_error" },
  unrepeatable: { repeats: "may not repeat" },
};

export function overview(report, address) {
  const { summary } = report;
  const list = new EpisodeList(report.episodes, address);
  const showEpisodes = (filters) => list.show(filters);
  const element = el(
    "main.page",
    null,
    masthead(report),
    summary.warnings.map(({ kind, text }) =>
      el(
        "p.alert",
        { "data-kind": kind },
        el("span", null, text),
        el("button.link", { onclick: () => showEpisodes(WARNING_FILTERS[kind]) }, "Show them"),
      ),
    ),
    leaderboard(summary, showEpisodes),
    summary.notes.length &&
      el(
        "ul.notes",
        null,
        summary.notes.map((note) => el("li", null, note)),
      ),
    guide(),
    gameChart(report, address, showEpisodes),
    pairedDifferences(report, address),
    usageTable(summary),
    list.element,
    provenance(report),
  );
  return { element, list };
}

function masthead({ title, summary, runs }) {
  const distinct = (values) => new Set(values).size;
  const facts = [
    count(distinct(summary.standings.map((row) => row.agent)), "agent"),
    count(distinct(summary.standings.flatMap((row) => row.games.map((game) => game.game))), "game"),
    runs.length > 1 ? count(runs.length, "run") : runs[0].created.slice(0, 10),
  ];
  const total = (name, number, warned) =>
    el("div", null, el("dt", null, name), el(warned ? "dd.warned" : "dd", null, number.toLocaleString("en")));
  return el(
    "header.masthead",
    null,
    el("div", null, el("h1", null, title), el("p.hint", null, facts.join(" · "))),
    el(
      "dl.totals",
      null,
      total("planned", summary.planned),
      total("scored", summary.scored),
      total("errored", summary.errored, summary.errored),
      summary.unplayed && total("not played", summary.unplayed, true),
    ),
  );
}

function provenance({ runs, files }) {
  const cards = runs.map(({ name, facts }) =>
    el(
      "article.card.run",
      null,
      el("h3", null, name),
      el(
        "dl",
        null,
        facts.map(([term, text]) => [el("dt", null, term), el("dd", null, text)]),
      ),
    ),
  );
  const links = files.map((file) => el("a.button", { href: file, download: file }, file));
  return section("runs", "Data and provenance", null, el("div.controls", null, links), cards);
}
