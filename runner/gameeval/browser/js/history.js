// The Navigation API's history as a new tab has it. A used tab's renderer still lists earlier episodes' pages.

import { replaceGetter, replaceMethod, standIn } from "./patch.js";

export function hideEarlierHistory() {
  const first = navigation.currentEntry;
  if (!first) return;
  const earlier = first.index;
  if (earlier > 0) {
    replaceMethod(Navigation.prototype, "entries", (_, __, native) => native().slice(earlier));
    replaceGetter(NavigationHistoryEntry.prototype, "index", (_, native) => Math.max(-1, native() - earlier));
    replaceGetter(Navigation.prototype, "canGoBack", ({ currentEntry }) => currentEntry.index > 0);
  }
  const activation = standIn(NavigationActivation, { entry: first, from: null, navigationType: "push" });
  replaceGetter(Navigation.prototype, "activation", () => activation);
}
