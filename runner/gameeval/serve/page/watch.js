// The host's page: every episode in play, and the last few that have ended.
import { el, fill } from "../../report/js/dom.js";
import { actionText, count, percent } from "../../report/js/format.js";
import { statusLabel, verdictBadge } from "../../report/js/labels.js";
import { pause, Refused, request } from "./client.js";
import { drawPng } from "./screen.js";

const POLL_MS = 100;
const OFFLINE_MS = 1000;
// With many episodes, this keeps the page within its rate of requests.
const MS_PER_FRAME = 10;

export async function main() {
  const part = (id) => document.getElementById(id);
  const cards = new Map();
  while (true) {
    try {
      const { title, mode, planned, stored, episodes } = await (await request("watch")).json();
      part("title").textContent = title;
      part("status").textContent =
        `${planned === null ? count(stored, "episode") : `${stored} of ${count(planned, "episode")}`} played`;
      for (const [id, card] of cards) {
        if (episodes.some((episode) => episode.id === id)) continue;
        card.element.remove();
        cards.delete(id);
      }
      const drawn = episodes.toReversed().map((episode) => {
        if (!cards.has(episode.id)) cards.set(episode.id, createCard(episode));
        const card = cards.get(episode.id);
        const wall = part(episode.result ? "ended" : "playing");
        if (card.element.parentNode !== wall) wall.prepend(card.element);
        return card.update(episode, mode);
      });
      await pause(Math.max(POLL_MS, (await Promise.all(drawn)).filter(Boolean).length * MS_PER_FRAME));
    } catch (error) {
      part("status").textContent =
        error instanceof Refused ? error.message : "The server does not answer. The run may have ended.";
      await pause(OFFLINE_MS);
    }
  }
}

function createCard({ id, agent, game, task, episode }) {
  const canvas = el("canvas", { role: "img", "aria-label": "Game screen", width: 4, height: 3 });
  const facts = el("p.facts");
  const heading = [el("h3.agent-name", null, agent), el("small", null, `${game} / ${task} #${episode}`)];
  const element = el("article.card", null, el("header", null, heading), canvas, facts);
  element.onclick = () => element.classList.toggle("large");
  let shown = null;
  return {
    element,
    /** Resolves with whether there was a new frame. */
    async update({ steps, maxSteps, tick, action, frame, result }, mode) {
      const place = mode === "live" ? `${Math.floor(tick / 60)} s` : `step ${steps} of ${maxSteps}`;
      const detail = result ? `progress ${percent(result.progress)}` : action && actionText(action);
      fill(
        facts,
        result && [statusLabel(result.status), verdictBadge(result.boundary)],
        el("small", null, [place, detail].filter(Boolean).join(" · ")),
      );
      if (!frame || frame === shown) return false;
      // It may have left the list since.
      const response = await request(`watch/${id}/frame`).catch(() => null);
      if (response) {
        await drawPng(canvas, await response.blob());
        shown = frame;
      }
      return true;
    },
  };
}
