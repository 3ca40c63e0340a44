// The play page. It has only what the gate sends: the game itself runs on the server.
import { count } from "../../report/js/format.js";
import { ask, Refused } from "./client.js";
import { playLive } from "./live.js";
import { playStepped } from "./stepped.js";
import { createView } from "./view.js";

const BROKEN_OFF = {
  episode_over: ["This level has ended: it was left too long, or played elsewhere.", "truncated"],
  unknown_episode: ["This level ended when the server stopped.", "env_error"],
};

export async function main() {
  const view = createView();
  const call = (method, path) => ask(method, path, undefined, view.offline);
  const hasMore = ({ episodesLeft, open }) => episodesLeft !== 0 || open.length > 0;
  let player = null;

  async function reopen(id) {
    return { id, start: await call("GET", `episodes/${id}/start`), ...(await call("GET", `episodes/${id}`)) };
  }

  async function open() {
    const [unfinished] = (await call("GET", "player")).open;
    const episode = await (unfinished ? reopen(unfinished) : call("POST", "episodes"));
    player = await call("GET", "player");
    await view.showEpisode(episode, player);
    return episode;
  }

  async function playLevel() {
    const listening = new AbortController();
    view.loading();
    const play = player.mode === "live" ? playLive : playStepped;
    const ending = await play(view, open(), listening.signal).then(view.endingOf, (error) => {
      if (!(error instanceof Refused)) throw error;
      return BROKEN_OFF[error.code] ?? [error.message, "env_error"];
    });
    listening.abort();
    player = await call("GET", "player").catch(() => player);
    view.showEnding(...ending, hasMore(player) && playLevel);
  }

  try {
    player = await call("GET", "player");
  } catch {
    view.welcome("This address lacks its token", "Open the whole address that the host gave you.");
    return;
  }
  view.say("");
  if (!hasMore(player)) return view.welcome("All done", "You have played every level.", player);
  const left = player.training
    ? "Levels come without end."
    : `${count(player.episodesLeft, "level")} to play.`;
  view.welcome(
    "Ready to play?",
    player.open.length ? "You have a level in progress." : left,
    player,
    playLevel,
  );
}
