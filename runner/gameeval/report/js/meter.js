import { el } from "./dom.js";
import { decimal, hasInterval, intervalText, percent, quantity, rangeText } from "./format.js";

export const METRICS = {
  success: { title: "Success", form: percent },
  progress: { title: "Progress", form: percent },
  normalised: { title: "Normalised", form: decimal },
  normalisedFair: { title: "Normalised to fair", form: decimal },
  score: { title: "Score", form: quantity },
};

/** A value above its interval. */
export function figure(estimate, form) {
  if (!estimate) return el("span.absent", null, "–");
  const interval = intervalText(estimate, form);
  return el(
    "span.figure",
    null,
    el("b", null, form(estimate.value)),
    interval && el("small", null, interval),
  );
}

/** The range that success could have, or null if every episode was scored. */
export function openRange({ successRange }) {
  return successRange.low < successRange.high ? successRange : null;
}

export function rangeNote(range, form) {
  const title = "From every unscored episode lost, to every one won.";
  return range && el("small.range.warned", { title }, `could be ${rangeText(range, form)}`);
}

/**
 * A bar from zero to the value, under a whisker for the interval. An end that is off the scale is left open.
 * With a `range`, the bar is solid only as far as is certain, and pale across the range.
 */
export function meter(estimate, row, [least, most] = [0, 1], range = null) {
  const track = el("span.meter", {
    "--colour": row.colour,
    "data-assisted": row.assisted,
    "aria-hidden": true,
  });
  const at = (value) => `${Math.min(Math.max((value - least) / (most - least), 0), 1) * 100}%`;
  const span = (a, b) => ({ "--from": at(Math.min(a, b)), "--to": at(Math.max(a, b)) });
  if (least < 0) track.append(el("i.zero", span(0, 0)));
  if (range) track.append(el("i.band", span(range.low, range.high)));
  const certain = range ? Math.min(Math.max(0, range.low), range.high) : estimate?.value;
  if (estimate) track.append(el("i.bar", span(0, certain)));
  if (hasInterval(estimate)) {
    const ends = { "data-open-low": estimate.low < least, "data-open-high": estimate.high > most };
    track.append(el("i.whisker", { ...span(estimate.low, estimate.high), ...ends }));
  }
  return track;
}
