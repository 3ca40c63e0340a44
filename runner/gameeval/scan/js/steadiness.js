// Tells a reading of the game from a roll of dice or a counter: asked again, a reading is the same.

const DEALT_RUN = 5;

/** Whether these results came off one end of a list in order, as cards do. `lists` are copies from before. */
export function wereDealt(results, lists) {
  const run = results.slice(0, DEALT_RUN);
  if (run.length < DEALT_RUN) return false;
  const hasRun = (list) =>
    list.some((_, start) => run.every((item, offset) => list[start + offset] === item));
  return lists.some((list) => hasRun(list) || hasRun(list.toReversed()));
}

/** A path that stands for every element of its lists. */
export const shapeOf = (path) => path.replace(/\[\d+\]/g, "[]");

/**
 * The shapes of the paths in a function's answers that do not keep still. Each of `series` holds the answers to one list of
 * arguments. One change is allowed, as when a game runs out of guesses, unless chance or waiting was involved.
 */
export function unsteadyPaths(series) {
  const changes = new Map();
  for (const answers of series) {
    const [first, ...repeats] = answers;
    const isStrict = repeats.some(({ drew }) => drew) || first.isLate;
    const compared = isStrict ? answers : repeats;
    for (const path of new Set(answers.flatMap(({ leaves }) => [...leaves.keys()]))) {
      const texts = compared.map(({ leaves }) => leaves.get(path));
      const count = texts.filter((text, index) => index > 0 && text !== texts[index - 1]).length;
      changes.set(shapeOf(path), (changes.get(shapeOf(path)) ?? 0) + count * (isStrict ? 2 : 1));
    }
  }
  return new Set([...changes].filter(([, count]) => count > 1).map(([path]) => path));
}

const CALENDAR = /\d|\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)/;

/** Whether a value only restates the date. `later` is its text on another day. A word of the day does not. */
export const readsTheDate = (text, later) => later !== undefined && text !== later && CALENDAR.test(text);
