// All that the play page shows. Text from a game or a player only ever becomes a text node.
import { el, fill } from "../../report/js/dom.js";
import { actionText, count } from "../../report/js/format.js";
import { drawPng, fitScreen, pngOf } from "./screen.js";
import { tools } from "./tools.js";

const STEPPED_HELP = [
  "The game stands still while you think.",
  "A key press, a click or a drag is one step.",
  "Hold a key for a longer step.",
];
const LIVE_HELP = ["The game runs in real time, and cannot be paused.", "Use the keyboard and the mouse."];

export function createView() {
  const part = (id) => document.getElementById(id);
  const canvas = part("screen");
  const budget = { figure: el("b", { id: "left" }), unit: el("span"), bar: el("progress") };
  const told = el("pre", { id: "told" });
  const toldCard = card("Also told", told);
  let isLive = false;
  let start = null;
  const refocus = () => canvas.focus({ preventScroll: true });

  function say(text, tone) {
    fill(part("status"), el(tone ? `span.${tone}` : "span", null, text));
  }

  function showPlayer({ name, mode, training, episodes, episodesLeft }, isPlaying) {
    isLive = mode === "live";
    const tags = [mode !== "paused" && mode, training && "training"];
    fill(
      part("player"),
      el("b.agent-name", null, name),
      tags.map((tag) => tag && el("span.tag", null, tag)),
    );
    const text = isPlaying ? `Level ${episodes - episodesLeft} of ${episodes}` : "";
    fill(part("level"), el("span.hint", null, training ? "" : text));
  }

  function help({ mode, idleSeconds }) {
    const lines = mode === "live" ? LIVE_HELP : STEPPED_HELP.slice(mode === "paused" ? 0 : 1);
    const idle =
      idleSeconds < 120 ? count(idleSeconds, "second") : count(Math.floor(idleSeconds / 60), "minute");
    const ending = mode !== "live" && `A level ends if you do nothing for ${idle}.`;
    const items = [mode === "real-time" && "The game runs on while you think.", ...lines, ending];
    return el(
      "ul",
      null,
      [...items, "Each level is dealt once."].map((line) => line && el("li", null, line)),
    );
  }

  return {
    canvas,
    say,
    offline: () => say("The server does not answer. Trying again…", "warned"),
    setBusy: (waiting) => canvas.setAttribute("aria-busy", waiting > 0),

    /** The first screen. With no `begin`, there is nothing to play. */
    welcome(heading, text, player, begin) {
      const button = begin && el("button.primary", { onclick: begin }, "Start");
      fill(part("welcome"), el("h1", null, heading), el("p.hint", null, text), button);
      if (!player) return;
      showPlayer(player, false);
      fill(part("brief"), card("How it works", help(player)));
    },

    loading() {
      part("welcome").querySelector("button")?.remove();
      fill(part("ending")).hidden = true;
      canvas.setAttribute("aria-busy", true);
      say("Loading the level…");
    },

    async showEpisode(episode, player) {
      ({ start } = episode);
      showPlayer(player, true);
      part("welcome").hidden = true;
      fitScreen(canvas, start.viewport);
      const keys = start.keys?.length && start.keys.map((key) => el("kbd", null, key));
      fill(
        part("brief"),
        card(
          "Goal",
          el("p.goal", { id: "goal" }, start.goal),
          el("p.budget", null, budget.figure, " ", budget.unit),
          budget.bar,
        ),
        (start.instructions || keys) &&
          card(
            "Instructions",
            el("p.instructions", { id: "instructions" }, start.instructions),
            keys && el("p.keys", null, keys),
          ),
        toldCard,
        card("How it works", help(player)),
      );
      await this.showStep(episode.step);
      say("");
      refocus();
    },

    offerTools(start, stage) {
      fill(part("tools"), tools(start, stage, isLive, refocus)).hidden = false;
    },

    async showStep(step, action, held) {
      const { observation, receipt, errors } = step;
      await drawPng(canvas, pngOf(observation.screenshot));
      const left = start.maxSteps - (isLive ? observation.tick : Number(receipt?.actionId ?? 0));
      const figure = isLive ? Math.ceil(left / 60) : left;
      budget.figure.textContent = figure;
      budget.unit.textContent = `${isLive ? "second" : "step"}${figure === 1 ? "" : "s"} left`;
      Object.assign(budget.bar, { max: start.maxSteps / (isLive ? 60 : 1), value: figure });
      told.textContent = released(step);
      toldCard.hidden = !told.textContent;
      if (receipt?.accepted === false)
        say(`${errors[0].message}${isLive ? "" : " It cost a step."}`, "warned");
      else if (action) say(played(action, held));
    },

    /** The words for an outcome, and its status. */
    endingOf({ terminated, reward }) {
      if (terminated) return reward > 0 ? ["You won!", "success"] : ["You lost.", "failure"];
      const spent = isLive ? "Out of time." : "Out of steps.";
      return [budget.bar.value > 0 ? "The level ended unfinished." : spent, "truncated"];
    },

    /** How a level ended. With no `next`, it was the last. */
    showEnding(heading, status, next) {
      part("tools").hidden = true;
      canvas.setAttribute("aria-busy", false);
      say("");
      const onward = next
        ? el("button.primary", { onclick: next }, "Next level")
        : el("span.hint", null, "That was the last level. Thank you for playing.");
      const outcome = el("h2.status", { id: "outcome", "data-status": status, role: "alert" }, heading);
      fill(part("ending"), outcome, onward).hidden = false;
    },
  };
}

function card(title, ...children) {
  return el("section.card", null, el("h3", null, title), children);
}

function played(action, held) {
  const what = action.type === "control" ? action.name : actionText({ button: "left", ...action });
  const length = action.ticks ? ` for ${count(action.ticks, "tick")}` : "";
  return `Played: ${what}${length}.${held.size ? ` Still down: ${[...held].join(", ")}.` : ""}`;
}

/** What the game's policy releases, which an agent gets too. */
function released({ observation, receipt, events, errors, reward }) {
  const fields = {
    state: observation.state,
    effect: receipt?.observedEffect,
    events: events.length ? events : undefined,
    error: errors.find(({ code }) => code === "game_error"),
    reward,
  };
  const lines = Object.entries(fields).filter(([, value]) => value !== undefined);
  return lines.map(([name, value]) => `${name}: ${JSON.stringify(value)}`).join("\n");
}
