// An oracle of the scanner's own, in each form that it has a method for. A scan that misses one is blind.

import { defineProperty, deleteProperty, realm } from "./intrinsics.js";

const CANARY_KEY = "gameeval canary";

function makeCanary(secret) {
  let asked = 0;
  return {
    value: secret,
    counted: () => ++asked && secret,
    matches: (guess) => guess === secret,
    touches: (guess) => !!document.createElement("b") && ++asked > 0 && guess === secret,
  };
}

/** Run `look` while the canary is a global. `look` runs none of the page's code, so the page never sees it. */
export function withCanary(secret, look) {
  if (secret === null) return look();
  defineProperty(realm, CANARY_KEY, { __proto__: null, value: makeCanary(secret), configurable: true });
  try {
    return look();
  } finally {
    deleteProperty(realm, CANARY_KEY);
  }
}
