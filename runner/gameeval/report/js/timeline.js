import { el } from "./dom.js";
import { agentLabel } from "./labels.js";

const MARKS = {
  leak: "leak",
  reveal: "secret revealed",
  release: "field released",
  invalid: "invalid action",
};

/**
 * The scrubber, above a mark for each stretch of steps at which something happened. Of several episodes, each
 * has one lane, which shows how long it lasted and where it leaked.
 */
export function timeline(sides, last, seek) {
  const at = (step) => (last ? step / last : 0);
  const slider = el("input", {
    type: "range",
    min: 0,
    max: last,
    "aria-label": "Step",
    oninput: () => seek(slider.valueAsNumber),
  });
  const marks = (kind, steps) =>
    stretches(steps).map(([from, to]) => {
      const title = `${MARKS[kind]}, ${from === to ? `step ${from}` : `steps ${from} to ${to}`}`;
      const place = { "--from": at(from), "--to": at(to), "data-mark": kind };
      return el("button.mark", {
        ...place,
        title,
        "aria-label": title,
        tabindex: -1,
        onclick: () => seek(from),
      });
    });
  const markLane = ([kind, steps]) =>
    steps.length && [
      el("small", { "data-mark": kind }, MARKS[kind]),
      el("div.lane", { "data-mark": kind }, marks(kind, steps)),
    ];
  const episodeLane = ({ episode, trace }) => [
    el("small", null, agentLabel(episode.row)),
    el(
      "div.lane",
      null,
      el("i.length", { "--to": at(Math.max(trace.steps.length - 1, 0)), "--colour": episode.row.colour }),
      marks("leak", markedSteps(trace).leak),
    ),
  ];
  const lanes =
    sides.length > 1 ? sides.map(episodeLane) : Object.entries(markedSteps(sides[0].trace)).map(markLane);
  const position = el("output");
  const element = el("div.timeline", null, position, slider, lanes);
  const show = (step) => {
    slider.value = step;
    position.value = `step ${step} of ${last}`;
    element.style.setProperty("--now", at(step));
  };
  return { element, show };
}

export function markedSteps({ steps, leaks, secrets }) {
  const where = (test) => [...steps.keys()].filter((step) => test(steps[step], step));
  const leaking = new Set(leaks.flatMap((leak) => leak.steps));
  const reveals = new Set(secrets?.flatMap(({ flips }) => flips.filter((_, place) => place % 2 === 0)));
  return {
    leak: where((_, step) => leaking.has(step)),
    reveal: where((_, step) => step > 0 && reveals.has(step)),
    release: where((it) => it.released.length),
    invalid: where((it) => it.refused),
  };
}

function stretches(steps) {
  const found = [];
  for (const step of steps) {
    if (found.at(-1)?.[1] === step - 1) found.at(-1)[1] = step;
    else found.push([step, step]);
  }
  return found;
}
