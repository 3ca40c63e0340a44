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

export function installRandom({ shown, hidden }) {
  const nextShown = generator(shown);
  Math.random = () => ((nextShown() >>> 5) * 2 ** 26 + (nextShown() >>> 6)) / 2 ** 53;

  const nextHidden = generator(hidden);
  const checkArgument = Crypto.prototype.getRandomValues.bind(crypto);
  const fill = (array) => {
    checkArgument(array);
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    for (let index = 0; index < bytes.length; index++) bytes[index] = nextHidden() >>> 24;
    return array;
  };
  Crypto.prototype.getRandomValues = fill;
  Crypto.prototype.randomUUID = () =>
    "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (place) =>
      (place === "x" ? nextHidden() >>> 28 : 8 + (nextHidden() >>> 30)).toString(16),
    );
}
