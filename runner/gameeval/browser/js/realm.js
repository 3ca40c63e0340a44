// The page, each frame and each worker run a copy of the runtime. This is what the copies of one thread share.

// `handedDown` is the bundle's argument: in a frame, the page's own map.
export const common = handedDown ?? new Map();
export const isFrame = handedDown !== undefined;
// Undefined in a worker, whatever its game later calls `document`.
export const ownDocument = globalThis.document;

/** The one value of this name for the page and all its frames. */
export function shared(name, make) {
  if (!common.has(name)) common.set(name, make());
  return common.get(name);
}

export const siteOrigin = shared("origin", () => location.origin);

/** Whether a frame's document has been replaced or removed. What it had asked for is then dropped. */
export const isGone = (owner) => owner?.defaultView === null;
