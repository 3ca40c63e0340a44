import { el, fill, section, toggle } from "./dom.js";
import { count, intervalText, percent, spending } from "./format.js";
import { agentLabel, doubtBadge } from "./labels.js";
import { frameUrl } from "./load.js";
import { METRICS, meter, openRange, rangeNote } from "./meter.js";

/** The chart by game: a card for each, with a bar for each agent. */
export function gameChart({ summary, covers }, address, showEpisodes) {
  const games = new Map();
  for (const row of summary.standings) {
    for (const figures of row.games) addLine(games, figures.label, { row, figures });
  }
  const metrics = Object.entries(METRICS)
    .filter(([name]) => summary.standings.some((row) => row[name]) || name === "success")
    .map(([name, { title }]) => [name, title]);
  const grid = el("div.games");
  address.watch(["figure", "detail"], () => {
    const [metric] = metrics.find(([name]) => name === address.get("figure")) ?? metrics[0];
    const view = { metric, depth: address.get("detail") === "tasks" ? "tasks" : "games" };
    const cards = [...games].map(([game, lines]) => gameCard(game, lines, covers, view, showEpisodes));
    fill(grid, cards);
  });
  const choice = (name, label, options) => {
    const { element, show } = toggle(label, options, (value) => address.choose({ [name]: value }, "#games"));
    address.watch([name], () => show(address.get(name)));
    return element;
  };
  const controls = el(
    "div.controls",
    null,
    choice("figure", "Figure", Object.fromEntries(metrics)),
    choice("detail", "Detail", { games: "Whole games", tasks: "Each task" }),
  );
  return section("games", "By game", "Choose a bar to see its episodes.", controls, grid);
}

function addLine(groups, key, line) {
  groups.set(key, [...(groups.get(key) ?? []), line]);
}

function gameCard(game, lines, covers, { metric, depth }, showEpisodes) {
  const tasks = new Map();
  for (const { row, figures } of lines) {
    for (const task of figures.tasks) addLine(tasks, task.task, { row, figures: task });
  }
  const chart = (shown, task) => bars(shown, metric, (agent) => showEpisodes({ agent, game, task }));
  const cover = covers.find((it) => it.game === game);
  return el(
    "article.card.game",
    null,
    el(
      "header",
      null,
      cover && el("img", { src: frameUrl(cover.frame), alt: "", loading: "lazy" }),
      el("div", null, el("h3", null, game), el("small", null, count(tasks.size, "task"))),
    ),
    depth === "games"
      ? chart(lines)
      : [...tasks].map(([task, shown]) => [el("h4", null, task), chart(shown, task)]),
  );
}

function bars(lines, metric, choose) {
  const { form } = METRICS[metric];
  const values = lines.map(({ figures }) => figures[metric]?.value ?? 0);
  const most = metric === "score" ? Math.max(0, ...values) * 1.1 || 1 : Math.max(1, ...values);
  return lines.map(({ row, figures }) => {
    const estimate = figures[metric];
    const facts = [
      `${figures.planned} planned, ${figures.scored} scored, ${figures.errored} errored`,
      figures.usage && spending(figures.usage),
      figures.invalidRate && `${percent(figures.invalidRate)} invalid actions`,
    ];
    const range = metric === "success" ? openRange(figures) : null;
    const uncounted = figures.scored < figures.planned;
    return el(
      "button.line",
      { title: facts.filter(Boolean).join(" · "), onclick: () => choose(row.label) },
      el(
        "span.line-name",
        null,
        agentLabel(row),
        doubtBadge(figures.boundary),
        uncounted && el("small.warned", null, `${figures.scored} of ${figures.planned} scored`),
        rangeNote(range, form),
      ),
      el(
        "span.line-value",
        null,
        el("small", null, intervalText(estimate, form)),
        el("b", null, estimate ? form(estimate.value) : "–"),
      ),
      meter(estimate, row, [Math.min(0, ...values), most], range),
    );
  });
}
