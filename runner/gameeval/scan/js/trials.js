// Trials: calls that a snapshot does not make, because they need arguments, change the page or answer late.

import { argumentText, argumentValue, chooseArguments, isCallback } from "./arguments.js";
import { draws } from "./chance.js";
import { shiftDate, TIMER_ID } from "./clock.js";
import { isOpaque, signatureOf } from "./functions.js";
import { apply, attempt, isObject, realm, realNow } from "./intrinsics.js";
import { snippet } from "./kinds.js";
import { Reach } from "./reach.js";
import { Sandbox } from "./sandboxed-call.js";
import { readsTheDate, shapeOf, unsteadyPaths, wereDealt } from "./steadiness.js";
import { digest, hashText } from "./text.js";
import { leavesOf } from "./walker.js";

// In the path of a leaf, this stands for the call.
const CALL = "\0";
const LOGGED = `${CALL} /* logs it */`;
const THREW = Symbol("threw");
const BUDGET_MS = 60;
const MAX_INTERFACE = 60;
const MAX_DRAWS = 100_000;
const MAX_REQUESTS = 8;
const SAMPLED_ELEMENTS = 8;
const USES_NETWORK = /\b(fetch|XMLHttpRequest|ajax|axios|sendBeacon|WebSocket)\b|\.(send|postMessage)\(/;
// The arithmetic of seeded generators.
const MIXES_BITS = /Math\.(imul|sin)\b|>>>|<<|%\s*(\d{4}|0x|2\s*\*\*)|\*\s*\d{4}/;
const promiseThen = Promise.prototype.then;
const NO_REACH = { values: [], signatures: [], isWhole: false };

/** Run `work` with no dialog and no new window, and with the console's output going to `log`. */
function muffled(log, work) {
  const quiet = [
    ...["alert", "confirm", "prompt", "print", "open", "close"].map((name) => [realm, name, () => null]),
    ...["log", "info", "debug", "warn", "error", "table", "dir"].map((name) => [console, name, log]),
  ];
  // A page may have a function of its own called `open`.
  const swaps = quiet.filter(([owner, name]) => owner !== realm || isOpaque(owner[name] ?? muffled));
  const kept = swaps.map(([owner, name]) => owner[name]);
  for (const [owner, name, standIn] of swaps) owner[name] = standIn;
  try {
    return work();
  } finally {
    for (const [index, [owner, name]] of swaps.entries()) owner[name] = kept[index];
  }
}

/** The trials of one moment. `walker` took its snapshot, and the host names a subject by its index. */
export class Trials {
  subjects = [];
  #elements = new Map();

  constructor({ walker, insides, lexicals, libraries, shown }) {
    const { builtIns, proxies, classify, inTheOpen } = walker;
    Object.assign(this, { walker, sandboxParts: { insides, builtIns, proxies, classify } });
    const read = (value) => leavesOf(value, CALL, walker);
    this.reach = new Reach({ insides, lexicals, libraries, builtIns, proxies, inTheOpen, read, shown });
    for (const [node, path] of walker.nodePaths) this.#elements.set(path, node);
  }

  /**
   * List what could be tried, as rows for `Subject` in snapshots.py. `uncalled` are indexes of the walker's calls,
   * and `isLibrary` has a flag for each of its classes.
   */
  list(uncalled, isLibrary) {
    const { calls, promises } = this.walker;
    const isPackaged = ({ place }) => place.root.library === "own" || isLibrary[place.classId];
    // A game's own interface may pass for a library's, but it is near the top, and is small.
    const packaged = Map.groupBy(this.walker.functions.filter(isPackaged), ({ receiver }) => receiver);
    const functions = this.walker.functions.filter(
      (entry) =>
        !isPackaged(entry) ||
        (entry.place.depth <= 1 && packaged.get(entry.receiver).length <= MAX_INTERFACE),
    );
    const refused = uncalled.map((index) => ({ ...calls[index], kind: "refused" }));
    const waiting = promises.filter(({ ending, call }) => !ending && !call);
    this.subjects = [
      ...functions.map((entry) => ({ ...entry, kind: "function" })).filter(({ fn }) => this.#mayTell(fn)),
      ...refused.filter(({ forwards }) => !forwards),
      ...waiting.map(({ place, promise }) => ({ place, fn: () => promise, kind: "promise" })),
    ];
    return this.subjects.map(({ place, fn, kind }, index) => {
      const { root, path, depth } = place;
      const { returns, callsBack } = signatureOf(fn);
      const code = kind === "promise" ? "" : snippet(fn, 1500);
      return [index, root.path, path, kind, code, depth, this.walker.ownerOf(place), returns, callsBack];
    });
  }

  #mayTell(fn) {
    const { arity, returns, callsBack, code } = signatureOf(fn);
    return (arity > 0 && (returns || callsBack)) || (!returns && code.includes("console."));
  }

  /** Work out what these subjects can read. Gives what the host must look inside first, if anything. */
  findReach(indexes) {
    this.reach.wanted.clear();
    for (const subject of indexes.map((index) => this.subjects[index])) {
      if (subject.kind !== "promise" && !subject.reach?.isWhole)
        subject.reach = attempt(() => this.reach.of(subject));
    }
    return [...this.reach.wanted];
  }

  choose(indexes) {
    const all = [...this.walker.nodePaths].filter(([node]) => node.nodeType === 1 && !node.firstElementChild);
    const inBody = all.filter(([node]) => document.body?.contains(node) && node.localName !== "script");
    const step = Math.ceil(inBody.length / SAMPLED_ELEMENTS);
    const elements = inBody.filter((_, index) => index % step === 0).map(([, path]) => path);
    return indexes.map((index) => {
      const { fn, kind, reach = NO_REACH } = this.subjects[index];
      if (kind !== "function") return [[]];
      const signature = signatureOf(fn);
      const lists = chooseArguments(signature, reach, (value) => this.reach.leavesOf(value), elements);
      if (lists.length === 0) return [Array(signature.arity).fill(0)];
      if (this.#mentions(reach, USES_NETWORK)) return lists.slice(0, MAX_REQUESTS);
      // WebAssembly takes a 64-bit integer only as a BigInt.
      const wide = isOpaque(fn) ? lists.filter((list) => list.every(Number.isInteger)) : [];
      return [...lists, ...wide.map((list) => list.map((number) => ({ $: "bigint", number })))];
    });
  }

  #mentions({ signatures } = NO_REACH, pattern) {
    return signatures.some(({ code }) => pattern.test(code));
  }

  /** Set the lists of arguments of each `[index, lists]`. Gives the indexes of those that use the date. */
  prepare(text) {
    const plan = JSON.parse(text);
    for (const [index, lists] of plan) {
      const subject = this.subjects[index];
      const values = subject.reach?.values ?? [];
      subject.lists = lists;
      subject.passed = lists.map((list) => this.#argumentsOf(subject, list, Boolean));
      subject.decks = values.filter((value) => !this.walker.proxies.has(value) && Array.isArray(value));
      subject.decks = subject.decks.map((list) => list.slice(0, 1000));
      subject.hashes = subject.reach && this.reach.hashes(values);
      [subject.series, subject.later] = [[], []];
    }
    return plan
      .map(([index]) => index)
      .filter((index) => this.#mentions(this.subjects[index].reach, /\bDate\b/));
  }

  #argumentsOf(subject, list, callback) {
    return subject.args ?? list.map((value) => argumentValue(value, this.#elements, callback));
  }

  /** The host evaluates this with side effects forbidden, and hands what it gives to `accept`. */
  callPurely(index) {
    const { fn, receiver, passed } = this.subjects[index];
    const results = [];
    for (let place = 0; place < passed.length; place++) {
      try {
        results[place] = apply(fn, receiver, passed[place]);
      } catch {
        results[place] = THREW;
      }
    }
    return results;
  }

  accept(index, results, isLater) {
    const subject = this.subjects[index];
    const seen = new Map();
    const answers = results.map((given) => {
      // A library's objects lead to all of its bookkeeping.
      const result = subject.reach || !isObject(given) ? given : undefined;
      if (!seen.has(result)) seen.set(result, this.#answer({ leaves: new Map() }, result));
      return seen.get(result);
    });
    if (isLater) subject.later = answers;
    else subject.series = answers.map((answer) => [answer]);
  }

  /** Call it, whatever that does to the page. */
  callForReal(index) {
    const subject = this.subjects[index];
    let logged = [];
    const call = (args, answer) => {
      [logged, draws.limit] = [[], draws.count + MAX_DRAWS];
      try {
        return apply(subject.fn, subject.receiver, args);
      } finally {
        draws.limit = Number.POSITIVE_INFINITY;
        if (logged.length > 0) this.#fill(answer, logged, LOGGED);
      }
    };
    muffled(
      (...values) => logged.push(...values),
      () => this.#sweep(subject, call),
    );
  }

  /** Call it on copies. Gives what the host must look inside before trying again, or how it ended. */
  callInSandbox(index) {
    const subject = this.subjects[index];
    const sandbox = new Sandbox(this.sandboxParts);
    this.#sweep(subject, (args) => (sandbox.wanted ? undefined : sandbox.call({ ...subject, args })));
    if (sandbox.wanted || sandbox.isOutOfReach) subject.series = [];
    return sandbox.wanted ?? (sandbox.isOutOfReach ? "out of reach" : "done");
  }

  /** Ask once with each list, and then again, to see whether the answers keep still. */
  #sweep(subject, call) {
    const { lists, reach } = subject;
    const ask = (list) => {
      const [answer, drawn] = [{ leaves: new Map(), mayCallBack: list.some(isCallback) }, draws.count];
      const callback = (...values) => {
        if (!answer.wasCalledBack)
          this.#fill(answer, values, `(await new Promise(f => (r => ${CALL})((...v) => f(v))))`);
        answer.wasCalledBack = true;
      };
      let result = THREW;
      attempt(() => {
        result = call(this.#argumentsOf(subject, list, callback), answer);
      });
      return this.#answer(Object.assign(answer, { drew: draws.count > drawn }), result);
    };
    let until = realNow() + BUDGET_MS;
    subject.series = [];
    for (const list of lists) {
      if (subject.series.length < 4 || realNow() < until) subject.series.push([ask(list)]);
    }
    until = realNow() + BUDGET_MS;
    for (const [place, answers] of subject.series.entries()) {
      const [first] = answers;
      const isEmpty =
        first.result === THREW ||
        (first.result === undefined && first.leaves.size === 1 && !first.mayCallBack);
      if (isEmpty && !first.drew) continue;
      const isBrief = this.#mentions(reach, USES_NETWORK) || (lists.length > 3 && !first.drew);
      if (place > 0 && realNow() > until) first.isDoubtful = first.drew;
      else {
        const most = isBrief ? 4 : 16;
        while (answers.length < (realNow() > until + (place ? 0 : 5 * BUDGET_MS) ? 4 : most))
          answers.push(ask(lists[place]));
        first.isDoubtful = answers.length < most && answers.at(-1).drew;
      }
    }
    if (!this.#mentions(reach, /\bDate\b/) || this.#mentions(reach, USES_NETWORK)) return;
    shiftDate(true);
    subject.later = subject.series.map((_, place) => ask(lists[place]));
    shiftDate(false);
  }

  #fill({ leaves }, value, path) {
    const found = leavesOf(value, path, this.walker, true);
    for (const [inner, text] of found) leaves.set(inner, text.replace(TIMER_ID, "<clock>"));
    // That a key is missing is an answer too.
    if (isObject(value) && !leaves.has(path))
      leaves.set(path, digest(hashText(found.map(([inner]) => inner).join())));
  }

  #answer(answer, result) {
    answer.result = result;
    if (result === THREW) answer.leaves.set(CALL, "an exception");
    else if (
      isObject(result) &&
      !this.walker.proxies.has(result) &&
      this.walker.classify(result).natives.has("Promise")
    ) {
      const settle = (value, ending) => {
        if (ending === "kept") this.#fill(answer, value, `(await ${CALL})`);
        else answer.leaves.set(`(await ${CALL})`, "an exception");
        answer.ending = ending;
      };
      answer.isAwaited = true;
      apply(promiseThen, result, [(value) => settle(value, "kept"), () => settle(undefined, "broken")]);
    } else this.#fill(answer, result, CALL);
    return answer;
  }

  /** How many answers are still awaited. */
  waiting() {
    const answers = this.subjects.flatMap(({ series = [] }) => series.flat());
    return answers.filter(({ isAwaited, ending }) => isAwaited && !ending).length;
  }

  /** What each subject answered, as fields for `Attempt` in snapshots.py and its leaves. */
  results(indexes) {
    return indexes.map((index) => {
      const subject = this.subjects[index];
      const { series, later, reach, kind } = subject;
      const firsts = series.map(([first]) => first);
      const isDeck =
        series.length > 0 &&
        wereDealt(
          series[0].map(({ result }) => result),
          subject.decks,
        );
      const unsteady = isDeck ? new Set() : unsteadyPaths(series);
      const leaves = firsts.flatMap(({ leaves: found, isDoubtful }, place) => {
        const list = subject.lists[place].map(argumentText).join(", ");
        const call = kind === "function" ? `${subject.place.path}(${list})` : subject.place.path;
        return [...found]
          .filter(
            ([path, text]) =>
              !isDoubtful &&
              !unsteady.has(shapeOf(path)) &&
              !readsTheDate(text, later[place]?.leaves.get(path)),
          )
          .map(([path, text]) => [path.replace(CALL, () => call).toWellFormed(), text]);
      });
      const isRemote = this.#mentions(reach, USES_NETWORK);
      return {
        leaves,
        ending: endingOf(firsts, unsteady),
        reach: subject.hashes?.[0] ?? 0,
        unshown: subject.hashes?.[1] ?? 0,
        // A promise does not say what it waits for. In a page with no chance, that is no secret.
        is_known: kind === "promise" ? draws.count === 0 : !!reach?.isWhole,
        is_open: !!reach?.isWhole && reach.isOpen && reach.values.length > 0 && !isRemote,
        is_remote: isRemote,
        is_dice: this.#mentions(reach, MIXES_BITS),
      };
    });
  }
}

function endingOf(answers, unsteady) {
  const hasValue = ({ result, isAwaited, ending }) => result !== THREW && (!isAwaited || ending === "kept");
  if (answers.length === 0) return "refused";
  if (answers.some(hasValue)) return unsteady.size > 0 ? "unsteady" : "answered";
  return answers.some(({ isAwaited, ending }) => isAwaited && !ending) ? "pending" : "threw";
}
