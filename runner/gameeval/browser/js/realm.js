// The page and each of its frames run a copy of the runtime. This is what the copies have in common.

// `handedDown` is the bundle's argument: in a frame, the page's own map.
export const common = handedDown ?? new Map();
export const isFrame = handedDown !== undefined;

/** The one value of this name for the page and all its frames. */
export function shared(name, make) {
  if (!common.has(name)) common.set(name, make());
  return common.get(name);
}
