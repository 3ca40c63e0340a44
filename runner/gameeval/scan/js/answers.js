// What one call of a trial gave: by returning it, by a promise, to a callback or to the console.

import { TIMER_ID } from "./clock.js";
import { apply, isObject } from "./intrinsics.js";
import { digest, hashText } from "./text.js";
import { leavesOf } from "./walker.js";

/** In the path of a leaf, this stands for the call. */
export const CALL = "\0";
export const THREW = Symbol("threw");
const AWAITED = `(await ${CALL})`;
const CALLED_BACK = `(await new Promise(f => (r => ${CALL})((...v) => f(v))))`;
const LOGGED = `${CALL} /* logs it */`;
const promiseThen = Promise.prototype.then;

export class Answer {
  leaves = new Map();
  // Whether the call drew by chance, and whether it has been repeated too little to say that this did not matter.
  drew = false;
  isDoubtful = false;
  // Of a promise: "pending", "kept" or "broken".
  promise = null;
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
    } else this.#add(result, CALL);
    return this;
  }

  calledBack(values) {
    if (!this.#wasCalledBack) this.#add(values, CALLED_BACK);
    this.#wasCalledBack = true;
  }

  logged(values) {
    if (values.length > 0) this.#add(values, LOGGED);
  }

  #add(value, path) {
    const found = value === THREW ? [[path, "an exception"]] : leavesOf(value, path, this.walker, true);
    for (const [inner, text] of found) this.leaves.set(inner, text.replace(TIMER_ID, "<clock>"));
    // That a key is missing is an answer too.
    if (!this.leaves.has(path)) this.leaves.set(path, digest(hashText(found.map(([inner]) => inner).join())));
  }
}
