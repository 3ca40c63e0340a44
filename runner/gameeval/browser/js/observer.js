// Runs the script with which `check` watches a game, in the page and in each frame. An agent's episode has none.

import { globalEval } from "./clock.js";
import { shared } from "./realm.js";

const observing = shared("observing", () => ({ looks: [], reports: [] }));

/** `source` gives a function that takes `report`, starts to watch, and returns one that looks at the page. */
export function installObserver(source) {
  observing.looks.push(globalEval(source)((...fields) => observing.reports.push(fields)));
}

export function takeObservations() {
  for (const look of observing.looks) look();
  return observing.reports.splice(0);
}
