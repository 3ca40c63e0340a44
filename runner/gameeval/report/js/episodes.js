import { cell, el, fill, headRow, section } from "./dom.js";
import { count, percent, quantity } from "./format.js";
import { agentLabel, STATUSES, statusLabel, VERDICTS, verdictBadge } from "./labels.js";

const PAGE_SIZE = 25;
const FILTERS = {
  agent: { title: "Agent", of: (episode) => episode.row.label },
  game: { title: "Game", of: (episode) => episode.game },
  task: { title: "Task", of: (episode) => episode.task },
  status: { title: "Outcome", of: (episode) => episode.status, names: STATUSES },
  boundary: { title: "Boundary", of: (episode) => episode.boundary, order: Object.keys(VERDICTS) },
  repeats: { title: "Repeating", of: (episode) => episode.unrepeatable && "may not repeat", isRare: true },
};
const SORTABLE = { progress: "Progress", score: "Score", steps: "Steps" };

/** The table of episodes. `matching` is what its filters let through, in the order shown. */
export class EpisodeList {
  #all;
  #selects = {};
  #page = 0;
  #sort = { by: null, direction: -1 };
  #body = el("tbody");
  #pager = el("div.pager");

  constructor(episodes) {
    this.#all = episodes;
    const filters = Object.entries(FILTERS)
      .filter(([, { of, isRare }]) => !isRare || episodes.some(of))
      .map(([name, filter]) => this.#filter(name, filter));
    const sorters = Object.entries(SORTABLE).map(([by, title]) =>
      el("button.link", { onclick: (event) => this.#sortBy(by, event.currentTarget.parentElement) }, title),
    );
    const head = headRow("Episode", "Agent", "Outcome", ...sorters, "Boundary");
    const table = el("div.card", null, el("table.cards.dense", null, head, this.#body), this.#pager);
    this.element = section(
      "episodes",
      "Episodes",
      "Open one to step through it.",
      el("div.controls", null, filters),
      table,
    );
    this.#refresh();
  }

  /** Sets these filters, clears the others, and comes into view. */
  show(wanted) {
    for (const [name, select] of Object.entries(this.#selects)) select.value = wanted[name] ?? "";
    this.#refresh();
    this.element.scrollIntoView();
  }

  #filter(name, { title, of, names, order }) {
    const present = [...new Set(this.#all.map(of))].filter(Boolean);
    const values = order?.filter((value) => present.includes(value)) ?? present;
    const options = values.map((value) => el("option", { value }, names?.[value] ?? value));
    const all = el("option", { value: "" }, "all");
    this.#selects[name] = el("select", { name, onchange: () => this.#refresh() }, all, options);
    return el("label", null, title, this.#selects[name]);
  }

  #sortBy(by, heading) {
    this.#sort = { by, direction: by === this.#sort.by ? -this.#sort.direction : -1 };
    for (const other of heading.parentElement.children) other.ariaSort = null;
    heading.ariaSort = this.#sort.direction < 0 ? "descending" : "ascending";
    this.#refresh();
  }

  #refresh() {
    const chosen = Object.entries(this.#selects).filter(([, select]) => select.value);
    this.matching = this.#all.filter((it) =>
      chosen.every(([name, { value }]) => FILTERS[name].of(it) === value),
    );
    const { by, direction } = this.#sort;
    if (by) this.matching.sort((a, b) => (a[by] === null) - (b[by] === null) || direction * (a[by] - b[by]));
    this.#turnTo(0);
  }

  #turnTo(page) {
    this.#page = page;
    const first = page * PAGE_SIZE;
    const shown = this.matching.slice(first, first + PAGE_SIZE);
    fill(this.#body, shown.map(episodeRow));
    const total = this.matching.length;
    const turn = (text, by, allowed) => {
      const onclick = () => {
        this.#turnTo(this.#page + by);
        this.#pager.querySelector(`[value="${by}"]`).focus();
      };
      return el("button", { disabled: !allowed, value: by, onclick }, text);
    };
    const paged = total > PAGE_SIZE;
    fill(
      this.#pager,
      el(
        "span",
        { role: "status" },
        paged && `${first + 1} to ${first + shown.length} of `,
        count(total, "episode"),
      ),
      paged && [turn("Previous", -1, page > 0), turn("Next", 1, first + PAGE_SIZE < total)],
    );
  }
}

export function episodeName(episode) {
  return `${episode.game} / ${episode.task} #${episode.episode}`;
}

export function episodeLink(episode) {
  return `#episode=${episode.id}`;
}

function episodeRow(episode) {
  const shown = (value, form) => (value === null ? el("span.absent", null, "–") : form(value));
  const name = episodeName(episode);
  return el(
    "tr",
    { "data-verdict": episode.boundary },
    el(
      "th",
      { scope: "row" },
      episode.status === "unplayed" ? name : el("a", { href: episodeLink(episode) }, name),
    ),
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
