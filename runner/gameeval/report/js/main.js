import { el, fill } from "./dom.js";
import { assignColours } from "./labels.js";
import { loadData } from "./load.js";
import { overview } from "./overview.js";
import { EpisodePlayer } from "./player.js";

const SECTIONS = {
  leaderboard: "Leaderboard",
  games: "Games",
  pairs: "Head to head",
  episodes: "Episodes",
  runs: "Data",
};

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

/** The address says what is on show, so that any step of any episode can be linked to. */
function route(report) {
  const home = overview(report);
  const stage = el("div");
  fill(document.body, topBar(report, home.element), home.element, stage);
  let player = null;
  let visits = 0;
  let left = null;

  const showHome = () => {
    const returning = home.element.hidden;
    home.element.hidden = false;
    fill(stage);
    document.title = `${report.title} · gameeval`;
    if (!returning) return;
    const target = document.getElementById(location.hash.slice(1));
    if (target) target.scrollIntoView();
    else window.scrollTo(0, location.hash ? 0 : left.scroll);
    left.focus.focus({ preventScroll: true });
  };

  const navigate = async () => {
    const visit = ++visits;
    player?.close();
    const place = new URLSearchParams(location.hash.slice(1));
    const episode = report.episodes.find(
      (it) => String(it.id) === place.get("episode") && it.status !== "unplayed",
    );
    if (!episode) return showHome();
    const loaded = await loadData(`episodes/${episode.id}`)
      .then((trace) => new EpisodePlayer(report, episode, trace, home.list.matching))
      .catch((error) => error);
    if (visit !== visits) return;
    if (!home.element.hidden) left = { scroll: window.scrollY, focus: document.activeElement };
    home.element.hidden = true;
    player = loaded instanceof Error ? null : loaded;
    fill(stage, player?.element ?? failure(loaded));
    player?.open(Number.parseInt(place.get("step"), 10));
    window.scrollTo(0, 0);
  };
  window.addEventListener("hashchange", navigate);
  navigate();
}

export async function start() {
  try {
    const report = await loadData("index");
    assignColours(report.summary.standings);
    for (const episode of report.episodes) episode.row = report.summary.standings[episode.standing];
    route(report);
  } catch (error) {
    fill(document.body, failure(error));
  }
}
