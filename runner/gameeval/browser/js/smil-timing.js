// When an SVG animation element is active. Times are seconds on the timeline of its outermost <svg>.

const INDEFINITE = Number.POSITIVE_INFINITY;
const CLOCK_UNITS = { h: 3600, min: 60, s: 1, ms: 0.001 };
const TIME_CONDITION = /^(?:([^.]+)\.)?([a-zA-Z]+(?:\(\d+\))?)\s*(?:([+-])(.+))?$/;
// Absorbs rounding, so that an animation of 0.5 s ends at the thirtieth tick.
const SAME_MOMENT = 1e-7;

/** The seconds in a clock value such as "150ms" or "1:30", or NaN. */
function clockSeconds(written) {
  const text = written?.replace(/\s/g, "") ?? "";
  if (text === "indefinite") return INDEFINITE;
  if (text.includes(":")) return text.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
  const [, number, unit = "s"] = /^([+-]?[\d.]+)(h|min|s|ms)?$/.exec(text) ?? [];
  return number * CLOCK_UNITS[unit];
}

/** The entries of `begin` or `end`. Each has an `offset`, from the start or from the `event` of an `id`. */
function timeConditions(list) {
  return list.split(";").flatMap((entry) => {
    const offset = clockSeconds(entry);
    if (!Number.isNaN(offset)) return { offset };
    const [, id, event, sign, delay] = TIME_CONDITION.exec(entry.trim()) ?? [];
    return event ? { id, event, offset: sign ? clockSeconds(sign + delay) : 0 } : [];
  });
}

export class SmilTiming {
  // The times that events, calls and other animations have given, each under a key for its cause.
  given = { begin: new Map(), end: new Map() };
  // The present or the last interval: its `begin`, its `end`, and how often it has repeated.
  interval = null;
  isActive = false;
  #parsed = new Map();

  constructor(element) {
    this.element = element;
  }

  conditions(side) {
    const list = this.element.getAttribute(side) ?? (side === "begin" ? "0" : "");
    if (!this.#parsed.has(list)) this.#parsed.set(list, timeConditions(list));
    return this.#parsed.get(list);
  }

  #times(side) {
    const fixed = this.conditions(side).filter(({ event }) => !event);
    return [...fixed.map(({ offset }) => offset), ...this.given[side].values()];
  }

  #positive(name, otherwise) {
    const seconds = clockSeconds(this.element.getAttribute(name));
    return seconds > 0 ? seconds : otherwise;
  }

  get simpleDuration() {
    return this.#positive("dur", INDEFINITE);
  }

  get repeatingDuration() {
    const [count, limit] = [this.#positive("repeatCount", null), this.#positive("repeatDur", null)];
    if (count === null && limit === null) return this.simpleDuration;
    return Math.min(this.simpleDuration * (count ?? INDEFINITE), limit ?? INDEFINITE);
  }

  #endFor(begin) {
    const asked = Math.min(...this.#times("end").filter((time) => time >= begin));
    const length = Math.min(this.repeatingDuration, asked - begin, this.#positive("max", INDEFINITE));
    return begin + Math.max(length, this.#positive("min", 0));
  }

  /** When the interval after the present one will begin. */
  get nextBegin() {
    const { interval } = this;
    const restart = this.element.getAttribute("restart");
    if (interval && restart === "never") return INDEFINITE;
    const ends = this.conditions("end");
    const lastEnd =
      ends.length && !ends.some(({ event }) => event) ? Math.max(...this.#times("end")) : INDEFINITE;
    const mustWait = restart === "whenNotActive" || !this.isActive;
    const isNew = (time) =>
      !interval || (time > interval.begin && !(mustWait && time < interval.end - SAME_MOMENT));
    return Math.min(...this.#times("begin").filter((time) => isNew(time) && time < lastEnd));
  }

  /** Make the next change that is due by `now`. Gives "begin", "repeat", "end", "moved" for a new end, or null. */
  step(now) {
    const isDue = (time) => time <= now + SAME_MOMENT;
    if (!this.isActive) {
      const begin = this.nextBegin;
      if (!isDue(begin)) return null;
      this.interval = { begin, end: this.#endFor(begin), repeats: 0 };
      this.isActive = true;
      for (const times of Object.values(this.given)) {
        for (const [cause, time] of times) if (time <= begin) times.delete(cause);
      }
      return "begin";
    }
    const { interval } = this;
    const planned = interval.end;
    interval.end = this.#endFor(interval.begin);
    interval.end = Math.min(interval.end, this.nextBegin);
    if (interval.end !== planned) return "moved";
    const { repeats } = this.#progressAt(now);
    if (repeats > interval.repeats) {
      interval.repeats = repeats;
      return "repeat";
    }
    this.isActive = !isDue(interval.end);
    return this.isActive ? null : "end";
  }

  #progressAt(now) {
    const { begin, end } = this.interval;
    const length = Math.min(end - begin, this.repeatingDuration);
    const isOver = now - begin + SAME_MOMENT >= length;
    const turns = (isOver ? length : Math.max(0, now - begin)) / this.simpleDuration;
    const repeats = isOver
      ? Math.max(0, Math.ceil(turns - SAME_MOMENT) - 1)
      : Math.floor(turns + SAME_MOMENT);
    return { repeats, share: Math.min(1, Math.max(0, turns - repeats)), isOver };
  }

  /** How often it has repeated and the share of a turn that it has run, or null if it has no effect now. */
  progress(now) {
    const progress = this.interval && this.#progressAt(now);
    return progress?.isOver && this.element.getAttribute("fill") !== "freeze" ? null : progress;
  }
}
