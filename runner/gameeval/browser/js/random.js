import { recordedDraws, replayedDraws } from "./draws.js";
import { shared } from "./realm.js";

// The page and its frames draw from the same two streams.
const streams = shared("streams", () => ({}));

/** sfc32, seeded with 128 bits in hex. Gives unsigned 32-bit numbers. */
function generator(seed) {
  let [a, b, c, d] = seed.match(/.{8}/g).map((word) => Number.parseInt(word, 16));
  const next = () => {
    const result = (a + b + d) | 0;
    d = (d + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + result) | 0;
    return result >>> 0;
  };
  for (let round = 0; round < 12; round++) next();
  return next;
}

/** Gives `(words) => next`: the source of a draw that takes so many words. `draws` is the audit's. */
function stream(name, seeds, draws, isForWorkers = false) {
  const start = (all) => generator(isForWorkers ? [...all[name]].reverse().join("") : all[name]);
  const [next, label] = [start(seeds), isForWorkers ? `${name}-workers` : name];
  if (!draws) return () => next;
  return draws.tape ? replayedDraws(label, next, start(draws.spare), draws) : recordedDraws(label, next);
}

/** A worker has streams of its own. Their seeds are drawn apart, so that its owner's numbers stay the same. */
export function seedsForWorker() {
  const seedFrom = (next) => Array.from({ length: 4 }, () => next().toString(16).padStart(8, "0")).join("");
  const [shown, hidden] = streams.forWorkers.map((draw) => seedFrom(draw(4)));
  return { shown, hidden };
}

export function installRandom(seeds, draws) {
  streams.shown ??= stream("shown", seeds, draws);
  streams.hidden ??= stream("hidden", seeds, draws);
  streams.forWorkers ??= ["shown", "hidden"].map((name) => stream(name, seeds, draws, true));
  const { shown: drawShown, hidden: drawHidden } = streams;
  Math.random = () => {
    const next = drawShown(2);
    return ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
  };

  const checkArgument = Crypto.prototype.getRandomValues.bind(crypto);
  Crypto.prototype.getRandomValues = (array) => {
    checkArgument(array);
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    let next;
    for (let index = 0; index < bytes.length; index++) {
      if (index % array.BYTES_PER_ELEMENT === 0) next = drawHidden(array.BYTES_PER_ELEMENT);
      bytes[index] = next() >>> 24;
    }
    return array;
  };
  Crypto.prototype.randomUUID = () => {
    const next = drawHidden(31);
    return "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (place) =>
      (place === "x" ? next() >>> 28 : 8 + (next() >>> 30)).toString(16),
    );
  };
}
