// The chance of the scanner's loads: seeded, shifted in one of them, and counted.

import { installRandom } from "../../browser/js/random.js";

/** `count` is how many draws the page has made. One that goes past `limit` throws. */
export const draws = { count: 0, limit: Number.POSITIVE_INFINITY };

function countDraw() {
  if (++draws.count > draws.limit) throw new RangeError("too many random draws");
}

/** `shifted` moves each draw by half its range, so that even one toss of a coin comes out the other way. */
export function installChance(seeds, shifted) {
  installRandom(seeds);
  const { random } = Math;
  const { getRandomValues, randomUUID } = Crypto.prototype;
  // In every load, or they would stand out against the blank page.
  Math.random = () => {
    countDraw();
    return (random() + (shifted ? 0.5 : 0)) % 1;
  };
  Crypto.prototype.getRandomValues = (array) => {
    countDraw();
    const bytes = new Uint8Array(getRandomValues(array).buffer, array.byteOffset, array.byteLength);
    for (let index = 0; index < bytes.length; index++) bytes[index] ^= shifted ? 0x81 : 0;
    return array;
  };
  const shiftDigit = (digit) => (Number.parseInt(digit, 16) ^ (shifted ? 8 : 0)).toString(16);
  Crypto.prototype.randomUUID = () => {
    countDraw();
    return randomUUID().replace(/(?<!^.{14}|^.{19})\w/g, shiftDigit);
  };
}
