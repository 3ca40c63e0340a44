// The trial of one function: its calls, and what their answers come to.

import { Answer, CALL, THREW } from "./answers.js";
import { argumentText, argumentValue, isCallback } from "./arguments.js";
import { draws } from "./chance.js";
import { shiftDate } from "./clock.js";
import { isGenerator } from "./functions.js";
import { apply, attempt, isObject, realNow } from "./intrinsics.js";
import { mentions, USES_NETWORK } from "./reach.js";
import { readsTheDate, shapeOf, unsteadyPaths, wereDealt } from "./steadiness.js";

const FEW_CALLS = 4;
const MANY_CALLS = 16;
const MAX_SLOW_CALLS = 24;
const MAX_PASS_MS = 600;
const USES_CHANCE = /\b(Date|random|getRandomValues|randomUUID)\b/;
// The arithmetic of seeded generators.
const MIXES_BITS = /Math\.(imul|sin)\b|>>>|<<|%\s*(\d{5}|0x|2\s*\*\*)|\*\s*\d{3,}[1-9]\b/;

/** The room for one pass of calls. Slow calls are counted, since time alone would run out on a busy machine. */
class Budget {
  #end = realNow() + MAX_PASS_MS;
  #slowCalls = 0;

  get isSpent() {
    return this.#slowCalls > MAX_SLOW_CALLS || realNow() > this.#end;
  }

  spend(work) {
    const start = realNow();
    const result = work();
    this.#slowCalls += realNow() - start > 1;
    return result;
  }
}

export class Trial {
  // For each list of arguments, the answers to it. `#later` has the first of them again, on another date.
  #series = [];
  #later = [];

  /** `subject` is one that `Trials` has listed, with its `reach` if that is known. `hashes` are of that. */
  constructor(subject, lists, { walker, elements, hashes }) {
    Object.assign(this, { subject, lists, walker, elements, hashes });
    this.passed = lists.map((list) => this.#argumentsOf(list, Boolean));
    const isList = (value) => !walker.proxies.has(value) && Array.isArray(value);
    this.decks = (subject.reach?.values ?? []).filter(isList).map((list) => list.slice(0, 1000));
    this.isGenerator = isGenerator(subject.fn);
    this.isDice = mentions(subject.reach, MIXES_BITS);
    this.isRemote = mentions(subject.reach, USES_NETWORK);
    this.isDated = mentions(subject.reach, /\bDate\b/) && !this.isRemote;
  }

  #argumentsOf(list, callback) {
    return this.subject.args ?? list.map((value) => argumentValue(value, this.elements, callback));
  }

  /** The host evaluates this with side effects forbidden, and hands what it gives to `accept`. */
  callPurely() {
    const results = [];
    for (let place = 0; place < this.passed.length; place++) {
      try {
        results[place] = apply(this.subject.fn, this.subject.receiver, this.passed[place]);
      } catch {
        results[place] = THREW;
      }
    }
    return results;
  }

  accept(results, isLater) {
    const known = new Map();
    const answers = results.map((given) => {
      // A library's objects lead to all of its bookkeeping.
      const result = this.subject.reach || !isObject(given) ? given : undefined;
      if (!known.has(result)) known.set(result, new Answer(this.walker).returned(result));
      return known.get(result);
    });
    // A function that came back may have side effects, so all of this waits for a load that can bear them.
    if (this.isGenerator || answers.some(({ further }) => further.length > 0)) this.forget();
    else if (isLater) this.#later = answers;
    else this.#series = answers.map((answer) => [answer]);
  }

  /** Have `call(args, answer)` ask once with each list, and then again, to see whether the answers keep still. */
  sweep(call) {
    this.forget();
    let budget = new Budget();
    const ask = (list) => budget.spend(() => this.#ask(list, call));
    for (const list of this.lists) {
      if (this.#series.length < FEW_CALLS || !budget.isSpent) this.#series.push([ask(list)]);
    }
    budget = new Budget();
    for (const [place, answers] of this.#series.entries()) {
      const [first] = answers;
      if (first.isEmpty && !first.drew) continue;
      const wanted =
        this.isRemote || (this.lists.length > 3 && !first.drew && !this.isDice) ? FEW_CALLS : MANY_CALLS;
      while (answers.length < wanted && (!budget.isSpent || (place === 0 && answers.length < FEW_CALLS))) {
        answers.push(ask(this.lists[place]));
      }
      first.isDoubtful &&= answers.length < wanted && answers.at(-1).drew;
    }
    if (!this.isDated) return;
    shiftDate(true);
    this.#later = this.#series.map((_, place) => ask(this.lists[place]));
    shiftDate(false);
  }

  forget() {
    [this.#series, this.#later] = [[], []];
  }

  #ask(list, call) {
    const [answer, drawn] = [new Answer(this.walker, list.some(isCallback)), draws.count];
    const args = this.#argumentsOf(list, (...values) => answer.calledBack(values));
    const [result] = attempt(() => [this.#yielded(call(args, answer))]) ?? [THREW];
    answer.returned(result).follow();
    answer.drew = answer.isDoubtful = draws.count > drawn;
    return answer;
  }

  /** What a generator gives first, or any other result as it is. */
  #yielded(result) {
    return this.isGenerator ? result.next() : result;
  }

  get isWaiting() {
    return this.#series.flat().some(({ promise }) => promise === "pending");
  }

  /** Its leaves, and the fields of an `Attempt` of snapshots.py. */
  result() {
    const { kind, reach } = this.subject;
    // A call may take over the listener of the one before, which then waits for ever.
    this.#series = this.#series.map((answers) => {
      const settled = answers.filter(({ promise }) => promise !== "pending");
      return settled.length > 0 ? settled : answers;
    });
    const dealt = this.#series[0]?.map(({ result }) => result) ?? [];
    const unsteady = wereDealt(dealt, this.decks) ? new Set() : unsteadyPaths(this.#series);
    const isOpen = !!reach?.isWhole && reach.isOpen && reach.values.length > 0;
    return {
      leaves: this.#series.flatMap(([first], place) => this.#steadyLeaves(first, place, unsteady)),
      ending: this.#ending(unsteady),
      reach: this.hashes[0],
      unshown: this.hashes[1],
      // A promise does not say what it waits for. In a page with no chance, that is no secret.
      is_known: kind === "promise" ? draws.count === 0 : !!reach?.isWhole,
      is_open: isOpen && !this.isRemote && !mentions(reach, USES_CHANCE),
      is_remote: this.isRemote,
      is_dice: this.isDice && !this.#series.flat().some(({ drew }) => drew),
    };
  }

  #steadyLeaves({ leaves, isDoubtful }, place, unsteady) {
    const { kind, place: where } = this.subject;
    const call =
      kind === "function" ? `${where.path}(${this.lists[place].map(argumentText).join(", ")})` : where.path;
    const asked = this.isGenerator ? `${call}.next()` : call;
    const isSteady = ([path, text]) =>
      !isDoubtful &&
      !unsteady.has(shapeOf(path)) &&
      !readsTheDate(text, this.#later[place]?.leaves.get(path));
    return [...leaves]
      .filter(isSteady)
      .map(([path, text]) => [path.replace(CALL, () => asked).toWellFormed(), text]);
  }

  #ending(unsteady) {
    const firsts = this.#series.map(([first]) => first);
    const given = firsts.filter(({ hasValue }) => hasValue);
    if (firsts.length === 0) return this.lists.length > 0 ? "refused" : "constant";
    if (given.length === 0) return firsts.some(({ promise }) => promise === "pending") ? "pending" : "threw";
    if (unsteady.size > 0 || given.every(({ isDoubtful }) => isDoubtful)) return "unsteady";
    const isNo = ({ leaves }) => [...leaves.values()].every((text) => text === "false" || text === "null");
    return this.subject.kind === "function" && given.every(isNo) ? "denied" : "answered";
  }
}
