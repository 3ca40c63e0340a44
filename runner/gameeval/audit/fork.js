/** Throws away some of a world's chance, so that all that it draws from here on is different. */
export function fork(draws) {
  // A prime number of bytes, so that no size of draw falls back into step.
  crypto.getRandomValues(new Uint8Array(97 * draws));
  for (let count = 2; count < draws; count++) Math.random();
}
