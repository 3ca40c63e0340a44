import { Address } from "./address.js";
import { comparisonPage } from "./comparison.js";
import { el, fill } from "./dom.js";
import { findEpisode, KEY_LENGTH, linkNotice } from "./finder.js";
import { assignColours } from "./labels.js";
import { loadData, loadEpisode } from "./load.js";
import { overview } from "./overview.js";
import { episodePage } from "./player.js";

const SECTIONS = {
  leaderboard: "Leaderboard",
  games: "Games",
  pairs: "Head to head",
  episodes: "Episodes",
  runs: "Data",
};
// How many episodes each page plays, and the section of the first page that leads to it.
const PAGES = {
  episode: { size: 1, draw: episodePage, section: "#episodes" },
  compare: { size: 2, draw: comparisonPage, section: "#pairs" },
};
const OLD_LINK =
  "This link names an episode by its place in an earlier report, where another may now stand. Choose it below.";

function topBar(report, home) {
  const links = Object.entries(SECTIONS)
    .filter(([id]) => home.querySelector(`#${id}`))
    .map(([id, title]) => el("a", { href: `#${id}` }, title));
  const audience = report.public ? "Public: no host state or seeds" : "Private: holds host state and seeds";
  const brand = el("a.brand", { href: "#top" }, "gameeval");
  return el(
    "nav.top",
    null,
    el("div.page", null, brand, el("div.links", null, links), el("span.tag", null, audience)),
  );
}

function failure(error) {
  return el("main.page", null, el("p.alert", { "data-kind": "env_error", role: "alert" }, error.message));
}

/** Shows what the address names: the first page, or a page that plays episodes. */
function route(report) {
  const address = new Address();
  const home = overview(report, address);
  const [notices, stage] = [el("div.page.notices"), el("div")];
  fill(document.body, topBar(report, home.element), notices, home.element, stage);
  let page = null;
  let visits = 0;
  let left = null;

  const showHome = (section) => {
    const isReturning = home.element.hidden && address.link === left?.link;
    home.element.hidden = false;
    fill(stage);
    document.title = `${report.title} · gameeval`;
    const target = document.getElementById(section);
    if (isReturning) {
      window.scrollTo(0, left.scroll);
      left.focus.focus({ preventScroll: true });
    } else if (target) target.scrollIntoView();
    else window.scrollTo(0, 0);
  };

  const showPage = async ({ draw, section }, episodes, visit) => {
    const context = { report, address, listed: home.list.matching, back: () => left?.link ?? section };
    const loaded = await Promise.all(episodes.map(loadEpisode))
      .then((traces) =>
        draw(context, ...episodes.map((episode, place) => ({ episode, trace: traces[place] }))),
      )
      .catch((error) => error);
    if (visit !== visits) return;
    home.element.hidden = true;
    page = loaded instanceof Error ? null : loaded;
    fill(stage, page?.element ?? failure(loaded));
    window.scrollTo(0, 0);
    page?.open();
  };

  const navigate = () => {
    const visit = ++visits;
    page?.close();
    if (visit > 1 && !home.element.hidden && !Object.hasOwn(PAGES, address.parts[0])) {
      left = { link: address.link, scroll: window.scrollY, focus: document.activeElement };
    }
    address.read();
    const [place, ...parts] = address.parts;
    const kind = Object.hasOwn(PAGES, place) && PAGES[place];
    const found = Array.from({ length: kind ? kind.size : 0 }, (_, side) =>
      findEpisode(report, parts.slice(side * KEY_LENGTH, (side + 1) * KEY_LENGTH)),
    );
    fill(
      notices,
      place.startsWith("episode=") && linkNotice(OLD_LINK),
      found.map((it) => it.notice),
    );
    const episodes = found.map((it) => it.episode);
    if (kind && episodes.every(Boolean)) showPage(kind, episodes, visit);
    else showHome(place);
  };

  document.addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="#"]');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    address.visit(link.getAttribute("href"));
  });
  window.addEventListener("hashchange", navigate);
  navigate();
}

export async function start() {
  try {
    const report = await loadData("index");
    assignColours(report.summary.standings);
    for (const episode of report.episodes) {
      episode.row = report.summary.standings[episode.standing];
      episode.key = [...report.batches[episode.batch], episode.episode];
      episode.isPlayed = episode.status !== "unplayed";
    }
    route(report);
  } catch (error) {
    fill(document.body, failure(error));
  }
}
