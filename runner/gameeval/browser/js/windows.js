// The windows that the oracle can read: the page's, and those of its frames.

/** Gives `[expression, window]` for the page, whose expression is empty, and for each frame under it. */
export function readableWindows(outer = globalThis, name = "") {
  const found = [[name, outer]];
  // A game may have its own `frames` and `length`, but it cannot replace a window's indices.
  for (let index = 0; outer[index]; index++) {
    const list = outer.frames === outer ? "frames" : "window";
    try {
      if (outer[index].document)
        found.push(...readableWindows(outer[index], `${name}${name && "."}${list}[${index}]`));
    } catch {
      // It has an origin of its own.
    }
  }
  return found;
}
