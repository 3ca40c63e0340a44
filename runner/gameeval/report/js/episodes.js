import { episodeLink } from "./address.js";
import { cell, chooser, el, fill, headRow, section } from "./dom.js";
import { count, percent, quantity } from "./format.js";
import { agentLabel, LOSSES, STATUSES, statusLabel, VERDICTS, verdictBadge } from "./labels.js";

const PAGE_SIZE = 25;
const OUTCOMES = { success: "won", lost: "lost", ...STATUSES, failure: "lost, by the game's rules" };
// `of` gives each value under which an episode is found.
const FILTERS = {
  agent: { title: "Agent", of: (episode) => [episode.row.label] },
  game: { title: "Game", of: (episode) => [episode.game] },
  task: { title: "Task", of: (episode) => [episode.task] },
  status: {
    title: "Outcome",
    of: ({ status }) => [status, LOSSES.includes(status) && "lost"],
    names: OUTCOMES,
    order: Object.keys(OUTCOMES),
  },
  boundary: { title: "Boundary", of: (episode) => [episode.boundary], order: Object.keys(VERDICTS) },
  repeats: { title: "Repeating", of: (episode) => [episode.unrepeatable && "may not repeat"], isRare: true },
};
const SORTABLE = { progress: "Progress", score: "Score", steps: "Steps" };

/** The table of episodes. `matching` is what its filters let through, in the order shown. */
export class EpisodeList {
  #all;
  #address;
  #headings = {};
  #body = el("tbody");
  #pager = el("div.pager");

  constructor(episodes, address) {
    this.#all = episodes;
    this.#address = address;
    const filters = Object.entries(FILTERS)
      .map(([name, filter]) => [name, filter, this.#options(filter)])
      .filter(([, { isRare }, options]) => !isRare || options.length)
      .map(([name, { title }, options]) => this.#chooser(name, title, [["", "all"], ...options]));
    const orders = Object.entries(SORTABLE).flatMap(([by, title]) => [
      [`-${by}`, `${title.toLowerCase()}, high to low`],
      [by, `${title.toLowerCase()}, low to high`],
    ]);
    const sort = this.#chooser("sort", "Sort", [["", "as planned"], ...orders]);
    for (const [by, title] of Object.entries(SORTABLE)) {
      const onclick = () => this.#choose({ sort: address.get("sort") === `-${by}` ? by : `-${by}` });
      this.#headings[by] = el("button.link", { onclick }, title);
    }
    const head = headRow("Episode", "Agent", "Outcome", ...Object.values(this.#headings), "Boundary");
    const table = el("div.card", null, el("table.cards.dense", null, head, this.#body), this.#pager);
    const controls = el("div.controls", null, filters, sort);
    this.element = section("episodes", "Episodes", "Open one to step through it.", controls, table);
    address.watch([...Object.keys(FILTERS), "sort", "page"], () => this.#draw());
  }

  /** Sets these filters, clears the others, and comes into view. */
  show(wanted) {
    this.#choose(Object.fromEntries(Object.keys(FILTERS).map((name) => [name, wanted[name]])));
    this.element.scrollIntoView();
  }

  #choose(choices) {
    this.#address.choose({ page: "", ...choices }, "#episodes");
  }

  #chooser(name, title, options) {
    return chooser(this.#address, name, title, options, (value) => this.#choose({ [name]: value }));
  }

  #options({ of, names, order }) {
    const present = [...new Set(this.#all.flatMap(of))].filter(Boolean);
    const values = order?.filter((value) => present.includes(value)) ?? present;
    return values.map((value) => [value, names?.[value] ?? value]);
  }

  #draw() {
    const chosen = Object.entries(FILTERS).filter(([name]) => this.#address.get(name));
    this.matching = this.#all.filter((it) =>
      chosen.every(([name, { of }]) => of(it).includes(this.#address.get(name))),
    );
    const sort = this.#address.get("sort");
    const [by, direction] = sort.startsWith("-") ? [sort.slice(1), -1] : [sort, 1];
    if (Object.hasOwn(SORTABLE, by)) {
      this.matching.sort((a, b) => (a[by] === null) - (b[by] === null) || direction * (a[by] - b[by]));
    }
    for (const [name, button] of Object.entries(this.#headings)) {
      const order = direction < 0 ? "descending" : "ascending";
      button.parentElement.ariaSort = name === by ? order : null;
    }
    this.#drawPage();
  }

  #drawPage() {
    const total = this.matching.length;
    const pages = Math.max(Math.ceil(total / PAGE_SIZE), 1);
    const page = Math.min(Math.max(Number.parseInt(this.#address.get("page"), 10) || 1, 1), pages);
    const first = (page - 1) * PAGE_SIZE;
    const shown = this.matching.slice(first, first + PAGE_SIZE);
    fill(this.#body, shown.map(episodeRow));
    const turn = (text, by, allowed) => {
      const onclick = () => {
        this.#choose({ page: page + by });
        this.#pager.querySelector(`[value="${by}"]`).focus();
      };
      return el("button", { disabled: !allowed, value: by, onclick }, text);
    };
    const range = pages > 1 && `${first + 1} to ${first + shown.length} of `;
    fill(
      this.#pager,
      el("span", { role: "status" }, range, count(total, "episode")),
      pages > 1 && [turn("Previous", -1, page > 1), turn("Next", 1, page < pages)],
    );
  }
}

export function episodeName(episode) {
  return `${episode.game} / ${episode.task} #${episode.episode}`;
}

function episodeRow(episode) {
  const shown = (value, form) => (value === null ? el("span.absent", null, "–") : form(value));
  const name = episodeName(episode);
  return el(
    "tr",
    { "data-verdict": episode.boundary },
    el("th", { scope: "row" }, episode.isPlayed ? el("a", { href: episodeLink(episode) }, name) : name),
    cell("Agent", agentLabel(episode.row)),
    cell(
      "Outcome",
      statusLabel(episode.status),
      episode.unrepeatable && el("small", null, " may not repeat"),
    ),
    cell("Progress", shown(episode.progress, percent)),
    cell("Score", shown(episode.score, quantity)),
    cell("Steps", shown(episode.steps, String)),
    cell("Boundary", verdictBadge(episode.boundary)),
  );
}
