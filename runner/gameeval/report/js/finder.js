import { episodeLink } from "./address.js";
import { el } from "./dom.js";
import { episodeName } from "./episodes.js";
import { agentLabel } from "./labels.js";

export const KEY_LENGTH = 5;

export function linkNotice(...text) {
  return el("p.alert", { "data-kind": "link", role: "alert" }, el("span", null, text));
}

/**
 * The played episode that a link names, as `{ episode, notice }`. Where the link's run is not in the report,
 * the same episode of the only other run stands in. The notice says so, or why there is no episode.
 */
export function findEpisode({ episodes }, [run, agent, game, task, number]) {
  const wanted = JSON.stringify([agent, game, task, number]);
  const alike = episodes.filter(({ key }) => JSON.stringify(key.slice(1).map(String)) === wanted);
  const exact = alike.find(({ key }) => key[0] === run);
  const name = `${game} / ${task} #${number} by ${agent}`;
  if (exact?.isPlayed) return { episode: exact };
  if (exact) return { notice: linkNotice(`This link is to ${name}, which has not been played.`) };
  const others = alike.filter((it) => it.isPlayed);
  const missing = `This link is to ${name} in the run ${run}, which this report does not hold.`;
  if (others.length === 1 && !episodes.some(({ key }) => key[0] === run)) {
    const [episode] = others;
    return {
      episode,
      notice: linkNotice(`${missing} Below is that of ${episode.key[0]}, which may differ.`),
    };
  }
  const offers = others.map((it) => [
    " ",
    el("a", { href: episodeLink(it) }, `${episodeName(it)} of ${it.key[0]}, by `, agentLabel(it.row)),
  ]);
  return { notice: linkNotice(missing, offers.length && " It has:", offers) };
}
