import { el } from "./dom.js";
import { SEPARATIONS, VERDICTS, verdictBadge } from "./labels.js";

const METHODS = {
  Scored: "Won, lost, out of budget, or ended by the agent's own error, which counts as a loss.",
  Errored:
    "The game, the browser or a model's service failed, or the account was refused. These are not scored.",
  "Could be": "Success with every unscored episode lost, and with every one won.",
  "Not ranked":
    "A row with a leak, a doubt or an unscored episode. These come last, in the order of their names.",
  Success: "Wins over scored episodes, with a Wilson interval.",
  "Progress, score": "Means, with t intervals clustered by game. There is none where all values are alike.",
  Normalised: "Score on a scale where the random agent's mean on each task is 0, and the solver's 1.",
  "Normalised to fair": "The same, with 1 for the fair player, who is told no secret until it is revealed.",
  "Head to head":
    "Differences on shared seeds. For success, a Bonett–Price interval and an exact McNemar p-value.",
};

/** For readers who have the report and not the manual. */
export function guide() {
  const entry = (term, text) => [el("dt", null, term), el("dd", null, text)];
  const verdicts = Object.entries(VERDICTS).map(([verdict, text]) => entry(verdictBadge(verdict), text));
  const methods = Object.entries({ ...METHODS, ...SEPARATIONS }).map(([term, text]) => entry(term, text));
  const terms = el("div.card.run", null, el("dl", null, verdicts.reverse(), methods));
  return el("details.guide", null, el("summary", null, "What the verdicts and figures mean"), terms);
}
