import { comparisonLink, episodeLink } from "./address.js";
import { el } from "./dom.js";
import { episodeName } from "./episodes.js";
import { count, percent, quantity, spending } from "./format.js";
import {
  agentLabel,
  doubtBadge,
  isDoubtful,
  REACHES,
  statusLabel,
  VERDICTS,
  verdictBadge,
} from "./labels.js";
import { neighbourButtons } from "./transport.js";

const MOST_REASONS = 3;

export function episodeHeader(report, episode, trace, links) {
  const others = report.episodes.filter(
    (it) => it.isPlayed && it.level !== null && it.level === episode.level && it !== episode,
  );
  const facts = el("p.facts", null, agentLabel(episode.row), episodeFacts(episode, trace));
  return [
    el(
      "header.masthead",
      null,
      el("div", null, el("h1", null, episodeName(episode)), facts),
      neighbourButtons(links, "episode"),
    ),
    others.length &&
      el(
        "p.facts.others",
        null,
        el("small", null, "The same level, played by"),
        others.map((other) => otherPlayer(episode, other)),
      ),
    episodeAlerts(episode, trace),
  ];
}

export function episodeFacts(episode, { usage }) {
  const facts = [
    episode.progress !== null && `progress ${percent(episode.progress)}`,
    episode.score !== null && `score ${quantity(episode.score)}`,
    count(episode.steps, "step"),
    usage && spending(usage),
  ];
  const figures = el("span.hint", null, facts.filter(Boolean).join(" · "));
  return [statusLabel(episode.status), verdictBadge(episode.boundary), figures];
}

function otherPlayer(episode, other) {
  const link = (href, ...text) => el("a.button", { href, "data-keeps-step": true }, text);
  return el(
    "span.other",
    null,
    link(episodeLink(other), agentLabel(other.row), statusLabel(other.status), doubtBadge(other.boundary)),
    link(comparisonLink(episode, other), "side by side"),
  );
}

export function episodeAlerts({ boundary, status }, trace) {
  const { error, cause, reasons, leaks, damage, repeatedLevel, unrepeatable } = trace;
  const alert = (kind, ...text) =>
    el("p.alert", { "data-kind": kind }, el("span", null, text.filter(Boolean).join(" ")));
  const failures = {
    agent_error: "The agent failed, which counts as a loss.",
    env_error: `This episode errored, and is not scored${cause ? `: ${cause}` : ""}.`,
  };
  return [
    isDoubtful(boundary) && verdictAlert(boundary, reasons, leaks),
    failures[status] && alert(status, failures[status], error),
    repeatedLevel &&
      alert("inconclusive", "This agent had played this level before, and that result held the answer."),
    unrepeatable?.length &&
      alert("unrepeatable", "This episode may not repeat.", ...unrepeatable.map((why) => `${why}.`)),
    damage && alert("env_error", damage),
  ];
}

/** The reasons are folded away where the timeline tells them. */
function verdictAlert(boundary, reasons, leaks) {
  const marked = leaks.some((leak) => leak.steps.length);
  const unmarked = leaks.length && !marked && "The audit blames the task, and no step of this episode.";
  const headline = [VERDICTS[boundary], unmarked].filter(Boolean).join(" ");
  const attributes = { "data-kind": boundary, open: !marked };
  if (!reasons.length) return el("p.alert", attributes, headline);
  const list = el(
    "ul",
    null,
    reasons.map((reason) => el("li", null, reason)),
  );
  return el("details.alert", attributes, el("summary", null, headline), list);
}

function firstReasons(reasons) {
  const more = reasons.length - MOST_REASONS;
  return [...reasons.slice(0, MOST_REASONS), more > 0 && `And ${more} more.`];
}

/** What holds for the whole episode. */
export function episodeBrief({ start, checks, claims, reach, hidesNothing, seeds }) {
  const lines = (rows) => rows.map((row) => `${row.filter(Boolean).join(" ")}\n`).join("");
  const facts = {
    Goal: start.goal,
    Instructions: start.instructions,
    "Checks behind the verdict":
      lines(checks.map(({ name, status, reasons }) => [`${name}: ${status}.`, ...firstReasons(reasons)])) ||
      "none",
    "Claims and their evidence": lines(
      claims.map(({ path, status, reason }) => [`${path}: ${status}.`, reason]),
    ),
    "The verdict covers": REACHES[reach],
    "The manifest states": hidesNothing && "that this game hides nothing",
    Seeds:
      seeds &&
      Object.entries(seeds)
        .map(([name, seed]) => `${name} ${seed}\n`)
        .join(""),
  };
  const rows = Object.entries(facts).map(
    ([term, text]) => text && [el("dt", null, term), el("dd", null, text)],
  );
  return el("article.card.run", null, el("dl", null, rows));
}
