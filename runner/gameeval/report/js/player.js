import { episodeLink } from "./address.js";
import { el, fill } from "./dom.js";
import { episodeBrief, episodeHeader } from "./episode-header.js";
import { episodeName } from "./episodes.js";
import { answerParts, hostParts, leakAlerts, messageParts } from "./panels.js";
import { screen } from "./screen.js";
import { keepStep, keyHelp, Transport } from "./transport.js";

/** The page of one episode. Previous and next move through the episodes that are `listed`. */
export function episodePage({ report, address, listed, back }, { episode, trace }) {
  const played = (listed.includes(episode) ? listed : report.episodes).filter((it) => it.isPlayed);
  const [previous, next] = [-1, 1].map((by) => played[played.indexOf(episode) + by]);
  const links = { previous: previous && episodeLink(previous), next: next && episodeLink(next), back };
  const element = el("main.page.player", { tabindex: -1 });
  const panels = trace.steps.length ? episodePanels(trace, report.public) : null;
  const views = panels ? [panels.show, keepStep(element)] : [];
  const transport = new Transport(address, [{ episode, trace }], views, links);
  fill(
    element,
    episodeHeader(report, episode, trace, links),
    transport.element,
    panels?.element,
    episodeBrief(trace),
    keyHelp("episode"),
  );
  const open = () => {
    document.title = `${episodeName(episode)} · gameeval`;
    transport.open();
  };
  return { element, open, close: () => transport.close() };
}

function episodePanels(trace, isPublic) {
  const picture = screen(trace);
  const opened = { agent: new Map(), host: new Map() };
  const [leaks, answer, message, host] = ["div.leaks", "div", "div", "div"].map((kind) => el(kind));
  const show = (step) => {
    picture.show(step);
    fill(leaks, leakAlerts(trace, step));
    fill(answer, answerParts(trace.steps[step], opened.agent));
    fill(message, messageParts(trace, step, opened.agent));
    if (!isPublic) fill(host, hostParts(trace, step, opened.host));
  };
  const side = (name, title, ...parts) =>
    el("article.card.side", { "data-side": name }, el("h2", null, title), parts);
  const element = el(
    "div.sides",
    null,
    side("agent", "What the agent saw", picture.element, answer),
    side("told", "What it was told", leaks, message),
    !isPublic && side("host", "What the host knew", host),
  );
  return { element, show };
}
