// Trials: calls that a snapshot does not make, because they need arguments, change the page or answer late.

import { CALL } from "./answers.js";
import { chooseArguments } from "./arguments.js";
import { draws } from "./chance.js";
import { isGenerator, isOpaque, isWebAssembly, signatureOf } from "./functions.js";
import { apply, attempt, realm } from "./intrinsics.js";
import { snippet } from "./kinds.js";
import { mentions, Reach, USES_NETWORK } from "./reach.js";
import { Sandbox } from "./sandboxed-call.js";
import { Trial } from "./trial.js";
import { leavesOf } from "./walker.js";

const MAX_INTERFACE = 60;
// A loop that draws until it finds a free place may never end on a guessed argument.
const MAX_DRAWS = 20_000;
const MAX_REQUESTS = 8;
const SAMPLED_ELEMENTS = 8;
const NO_REACH = { values: [], signatures: [] };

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
  #trials = new Map();

  /**
   * `page` has the `insides` that the host has read, the `lexicals` by name, the values that the page `added` to
   * built-ins, those that are `libraries`, and the text that is `shown`.
   */
  constructor(walker, page) {
    const { builtIns, proxies, classify } = walker;
    Object.assign(this, { walker, sandboxParts: { insides: page.insides, builtIns, proxies, classify } });
    this.reach = new Reach(page, walker, (value) => leavesOf(value, CALL, walker));
    for (const [node, path] of walker.nodePaths) this.#elements.set(path, node);
  }

  /**
   * List what could be tried, as rows for `Subject` in snapshots.py. `uncalled` are indexes of the walker's calls,
   * and `isLibrary` has a flag for each of its classes.
   */
  list(uncalled, isLibrary) {
    const { calls, promises } = this.walker;
    const isPackaged = ({ place, fn }) =>
      (place.root.library === "own" || isLibrary[place.classId]) && !isWebAssembly(fn);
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
    return (
      isGenerator(fn) || (arity > 0 && (returns || callsBack)) || (!returns && code.includes("console."))
    );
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

  hashReach(indexes) {
    return indexes.map((index) => {
      const { reach } = this.subjects[index];
      const isAll = reach?.isWhole && !mentions(reach, USES_NETWORK) && !mentions(reach, /\bDate\b/);
      return isAll ? this.reach.hashes(reach.values)[0] : null;
    });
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
      if (mentions(reach, USES_NETWORK)) return lists.slice(0, MAX_REQUESTS);
      // WebAssembly takes a 64-bit integer only as a BigInt.
      const wide = isOpaque(fn) ? lists.filter((list) => list.every(Number.isInteger)) : [];
      return [...lists, ...wide.map((list) => list.map((number) => ({ $: "bigint", number })))];
    });
  }

  /** Set the lists of arguments of each `[index, lists]`. Gives the indexes of those that use the date. */
  prepare(text) {
    const plan = JSON.parse(text);
    for (const [index, lists] of plan) {
      const subject = this.subjects[index];
      const hashes = this.reach.hashes(subject.reach?.values ?? []);
      this.#trials.set(
        index,
        new Trial(subject, lists, { walker: this.walker, elements: this.#elements, hashes }),
      );
    }
    return plan.map(([index]) => index).filter((index) => this.#trials.get(index).isDated);
  }

  callPurely(index) {
    return this.#trials.get(index).callPurely();
  }

  accept(index, results, isLater) {
    this.#trials.get(index).accept(results, isLater);
  }

  /** Call it, whatever that does to the page. */
  callForReal(index) {
    const { fn, receiver } = this.subjects[index];
    const logged = [];
    const call = (args, answer) => {
      draws.limit = draws.count + MAX_DRAWS;
      try {
        return apply(fn, receiver, args);
      } finally {
        draws.limit = Number.POSITIVE_INFINITY;
        answer.logged(logged.splice(0));
      }
    };
    const log = (...values) => logged.push(...values);
    muffled(log, () => this.#trials.get(index).sweep(call));
  }

  /** Call it on copies. Gives what the host must look inside before trying again, or how it ended. */
  callInSandbox(index) {
    const [subject, trial] = [this.subjects[index], this.#trials.get(index)];
    const sandbox = new Sandbox(this.sandboxParts);
    trial.sweep((args) => (sandbox.wanted ? undefined : sandbox.call({ ...subject, args })));
    if (sandbox.wanted || sandbox.isOutOfReach) trial.forget();
    return sandbox.wanted ?? (sandbox.isOutOfReach ? "out of reach" : "done");
  }

  isWaiting() {
    return [...this.#trials.values()].some(({ isWaiting }) => isWaiting);
  }

  results(indexes) {
    return indexes.map((index) => this.#trials.get(index).result());
  }
}
