import { ask, Refused } from "./client.js";
import { listenForGestures } from "./gestures.js";

/** Plays an episode a step for each gesture, in their order. Resolves with its outcome. */
export function playStepped(view, opening, signal) {
  return new Promise((resolve, reject) => {
    let episode = null;
    let waiting = 0;
    let resting = null;
    let turns = opening.then((opened) => {
      episode = opened;
      stage.start = opened.start;
      view.offerTools(opened.start, stage);
      view.setBusy(waiting);
      if (opened.outcome) resolve(opened.outcome);
    });
    turns.catch(reject);

    const stage = {
      canvas: view.canvas,
      say: view.say,
      start: null,
      mode: "press",
      // The length of a step, where the player has chosen one.
      ticks: undefined,
      held: new Set(),
      play(gesture) {
        flush();
        const { ticks } = stage;
        view.setBusy(++waiting);
        turns = turns.then(() => send(gesture, ticks)).finally(() => view.setBusy(--waiting));
        turns.catch(reject);
      },
      /** Plays the gesture that `finish` gives, unless this is called again within the time. */
      playAfter(milliseconds, finish) {
        clearTimeout(resting?.timer);
        resting = { finish, timer: setTimeout(flush, milliseconds) };
      },
      giveUp: () =>
        ask("DELETE", `episodes/${episode.id}`, undefined, view.offline).then(
          ({ outcome }) => resolve(outcome),
          reject,
        ),
    };

    function flush() {
      if (!resting) return;
      const { finish, timer } = resting;
      clearTimeout(timer);
      resting = null;
      stage.play(finish());
    }

    async function send(gesture, ticks) {
      if (signal.aborted || episode.outcome) return;
      try {
        const action = gesture(episode.start);
        action.ticks ??= ticks;
        const answer = await ask("POST", `episodes/${episode.id}/actions`, action, view.offline);
        episode.outcome = answer.outcome;
        if (answer.step.receipt.accepted) noteHeld(stage.held, action);
        await view.showStep(answer.step, action, stage.held);
        if (answer.outcome) resolve(answer.outcome);
      } catch (error) {
        if (!(error instanceof Refused && error.code === "gesture")) throw error;
        view.say(error.message, "warned");
      }
    }

    listenForGestures(stage, signal);
  });
}

function noteHeld(held, { type, keys, button }) {
  for (const name of type.startsWith("key_") ? keys : [button]) {
    if (type.endsWith("_down")) held.add(name);
    else held.delete(name);
  }
}
