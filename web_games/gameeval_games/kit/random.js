/** Helpers over `next`, a function that gives a number in [0, 1). */
export function randomStream(next) {
  /** A whole number from `low` to `high`, both included. */
  const int = (low, high) => low + Math.floor(next() * (high - low + 1));
  return {
    int,
    float: (low = 0, high = 1) => low + next() * (high - low),
    chance: (probability) => next() < probability,
    pick: (items) => items[int(0, items.length - 1)],
    /** A shuffled copy. */
    shuffle(items) {
      const copy = [...items];
      for (let last = copy.length - 1; last > 0; last--) {
        const other = int(0, last);
        [copy[last], copy[other]] = [copy[other], copy[last]];
      }
      return copy;
    },
  };
}

/** For what is on show. How often it is drawn from must not depend on anything hidden. */
export const shown = randomStream(() => Math.random());

/** For what is hidden. Twin worlds differ in this stream alone. */
export const hidden = randomStream(() => crypto.getRandomValues(new Uint32Array(1))[0] / 2 ** 32);
