// What one call of a trial gave: by returning it, by a promise, to a callback or to the console.

import { TIMER_ID } from "./clock.js";
import { signatureOf } from "./functions.js";
import { apply, attempt, isObject } from "./intrinsics.js";
import { digest, hashText, withoutRandomKeys } from "./text.js";
import { walkValue } from "./walker.js";

/** In the path of a leaf, this stands for the call. */
export const CALL = "\0";
export const THREW = Symbol("threw");
const AWAITED = `(await ${CALL})`;
const CALLED_BACK = `(await new Promise(f => (r => ${CALL})((...v) => f(v))))`;
const LOGGED = `${CALL} /* logs it */`;
const MAX_FOLLOWED = 16;
const promiseThen = Promise.prototype.then;

export class Answer {
  leaves = new Map();
  // Whether the call drew by chance, and whether it has been repeated too little to say that this did not matter.
  drew = false;
  isDoubtful = false;
  // Of a promise: "pending", "kept" or "broken".
  promise = null;
  // The `[path, call]` of the functions in what it returned.
  further = [];
  #wasCalledBack = false;

  constructor(walker, mayCallBack = false) {
    Object.assign(this, { walker, mayCallBack });
  }

  get isLate() {
    return !!this.promise || this.mayCallBack;
  }

  get hasValue() {
    return this.result !== THREW && (!this.promise || this.promise === "kept");
  }

  /** Whether there is nothing in it that could differ at another call. */
  get isEmpty() {
    return this.result === THREW || (this.result === undefined && this.leaves.size === 1 && !this.isLate);
  }

  returned(result) {
    const { proxies, classify } = this.walker;
    this.result = result;
    if (isObject(result) && !proxies.has(result) && classify(result).natives.has("Promise")) {
      this.promise = "pending";
      const settled = (state, value) => {
        this.promise = state;
        this.#add(value, AWAITED);
      };
      apply(promiseThen, result, [(value) => settled("kept", value), () => settled("broken", THREW)]);
    } else this.#findFurther(this.#add(result, CALL));
    return this;
  }

  #findFurther({ calls, functions }) {
    const withNumbers = functions
      .filter(({ fn }) => signatureOf(fn).arity > 0 && signatureOf(fn).returns)
      .flatMap(({ place, ...call }) =>
        [0, 1, 2, 3].map((n) => [`${place.path}(${n})`, { ...call, args: [n] }]),
      );
    this.further = [...calls.map((call) => [call.place.path, call]), ...withNumbers].slice(0, MAX_FOLLOWED);
  }

  /** Call the functions that it returned, which may change the page. */
  follow() {
    for (const [path, { fn, receiver, args }] of this.further) {
      this.#add((attempt(() => [apply(fn, receiver, args)]) ?? [THREW])[0], path);
    }
  }

  calledBack(values) {
    if (!this.#wasCalledBack) this.#add(values, CALLED_BACK);
    this.#wasCalledBack = true;
  }

  logged(values) {
    if (values.length > 0) this.#add(values, LOGGED);
  }

  #add(value, path) {
    const walk = walkValue(value === THREW ? "an exception" : value, path, this.walker, true);
    const found = walk.leaves;
    for (const [inner, text] of found)
      this.leaves.set(inner, withoutRandomKeys(text).replace(TIMER_ID, "<clock>"));
    // That a key is missing is an answer too.
    if (!this.leaves.has(path)) this.leaves.set(path, digest(hashText(found.map(([inner]) => inner).join())));
    return walk;
  }
}
