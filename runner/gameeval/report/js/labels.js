import { el } from "./dom.js";

const SERIES_COLOURS = 8;

export const VERDICTS = {
  leak: "Hidden state reached the agent, or could have.",
  inconclusive: "A check could not rule out a leak.",
  assisted: "The agent had declared help that is not on the screen. This is not a vision-only result.",
  clean: "All that reached the agent came from the screen, or from a rule about what the screen shows.",
};

export const REACHES = {
  gate: "the gate's messages, and not what the agent's own harness may have added",
  model: "all that the model was sent",
};

export const SEPARATIONS = {
  "in-process": "It ran in gameeval's own process, where it could have read the hidden state.",
  "same-user": "It ran as a program of the same user, who can read the run folder and the game's files.",
  sandbox: "It ran in a sandbox, with no sight of the run folder, the game's files or other processes.",
  remote: "It played through a network service, which sends only what the gate makes.",
};

export const STATUSES = {
  success: "won",
  failure: "lost",
  truncated: "lost, out of budget",
  agent_error: "lost, agent error",
  env_error: "errored",
  unplayed: "not played",
};
export const LOSSES = ["failure", "truncated", "agent_error"];

export function verdictBadge(verdict, number) {
  if (!verdict) return el("span.absent", null, "–");
  const attributes = { "data-verdict": verdict, title: VERDICTS[verdict] };
  return el("span.badge", attributes, number ? `${number} ${verdict}` : verdict);
}

/** Only for a verdict that a reader must not miss. */
export function doubtBadge(verdict) {
  return isDoubtful(verdict) && verdictBadge(verdict);
}

export function isDoubtful(verdict) {
  return verdict === "leak" || verdict === "inconclusive";
}

/** With counts, unless all the episodes agree. */
export function verdictBadges({ verdicts }) {
  const found = Object.entries(verdicts);
  if (found.length < 2) return verdictBadge(found[0]?.[0]);
  return found.map(([verdict, number]) => verdictBadge(verdict, number));
}

export function statusLabel(status) {
  return el("span.status", { "data-status": status }, STATUSES[status]);
}

/** Gives each row of the leaderboard its colour. An agent has one colour, and the baselines are grey. */
export function assignColours(standings) {
  const agents = [...new Set(standings.filter((row) => !row.baseline).map((row) => row.agent))];
  for (const row of standings) {
    const series = row.baseline ? "baseline" : agents.indexOf(row.agent) % SERIES_COLOURS;
    row.colour = `var(--series-${series})`;
  }
}

/** The one way to name an agent, so that how it played is marked wherever it appears. */
export function agentLabel(row) {
  return el(
    "span.agent",
    { "--colour": row.colour },
    el("span.agent-name", { title: row.agent }, row.agent),
    row.assisted && el("span.tag", { "data-tag": "assisted", title: VERDICTS.assisted }, "assisted"),
    row.mode === "real-time" && el("span.tag", { title: "The game ran on while it thought." }, "real-time"),
    row.mode === "live" && el("span.tag", { title: "It saw every frame, and had no step budget." }, "live"),
    row.training && el("span.tag", { title: "It was dealt as many levels as it asked for." }, "training"),
    row.pack && el("span.tag", { title: "A pack's results are kept apart." }, row.pack),
  );
}
