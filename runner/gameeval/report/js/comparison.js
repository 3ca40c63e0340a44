import { comparisonLink, episodeLink } from "./address.js";
import { el, fill } from "./dom.js";
import { episodeAlerts, episodeFacts } from "./episode-header.js";
import { episodeName } from "./episodes.js";
import { agentLabel, statusLabel } from "./labels.js";
import { levelList, sharedLevels } from "./levels.js";
import { answerParts, leakAlerts, releasedPart } from "./panels.js";
import { screen } from "./screen.js";
import { keepStep, keyHelp, neighbourButtons, Transport } from "./transport.js";

/** The page that plays two episodes of one level side by side. */
export function comparisonPage({ report, address, back }, ...sides) {
  const [first, second] = sides.map(({ episode }) => episode);
  const levels = sharedLevels(report, first.row, second.row);
  const playable = levels.filter((pair) => pair.every((it) => it.isPlayed));
  const isOneLevel = first.level !== null && first.level === second.level;
  const place = playable.findIndex(([it]) => isOneLevel && it.level === first.level);
  const [previous, next] = [-1, 1].map((by) => (place < 0 ? null : playable[place + by]));
  const links = {
    previous: previous && comparisonLink(...previous),
    next: next && comparisonLink(...next),
    back,
  };
  const element = el("main.page.player", { tabindex: -1 });
  const columns = sides.map(comparedColumn);
  const transport = new Transport(
    address,
    sides,
    [...columns.map((it) => it.show), keepStep(element)],
    links,
  );
  const hint = place < 0 ? "Side by side" : `Side by side · level ${place + 1} of ${playable.length}`;
  fill(
    element,
    el(
      "header.masthead",
      null,
      el("div", null, el("h1", null, episodeName(first)), el("p.hint", null, hint)),
      neighbourButtons(links, "level"),
    ),
    !isOneLevel &&
      el("p.alert", { "data-kind": "link" }, "These two episodes were not dealt the same level."),
    transport.element,
    el(
      "div.compared",
      null,
      columns.map((it) => it.element),
    ),
    playable.length > 1 && el("div.card.run", null, levelList(levels, first.level)),
    keyHelp("level"),
  );
  const open = () => {
    document.title = `${episodeName(first)}, side by side · gameeval`;
    transport.open();
  };
  return { element, open, close: () => transport.close() };
}

/** One agent's side. An episode that is over stays at its last screen while the other goes on. */
function comparedColumn({ episode, trace }) {
  const last = trace.steps.length - 1;
  const picture = screen(trace);
  const opened = new Map();
  const [leaks, details] = [el("div.leaks"), el("div")];
  const show = (step) => {
    if (last < 0) return;
    const at = Math.min(step, last);
    const ending = el("p.ending", null, `Ended at step ${last}: `, statusLabel(episode.status));
    picture.show(at);
    fill(leaks, step <= last && leakAlerts(trace, at));
    fill(
      details,
      at === last ? ending : answerParts(trace.steps[at], opened),
      step <= last && trace.steps[at].released.length && releasedPart(trace, at),
    );
  };
  const alone = el("a", { href: episodeLink(episode), "data-keeps-step": true }, "Open alone");
  const element = el(
    "article.card.side",
    null,
    el(
      "header",
      null,
      el("h2", null, agentLabel(episode.row)),
      el("p.facts", null, episodeFacts(episode, trace), alone),
    ),
    el("div", null, last >= 0 && picture.element, details, leaks, episodeAlerts(episode, trace)),
  );
  return { element, show };
}
