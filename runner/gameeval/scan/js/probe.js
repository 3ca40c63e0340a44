import { findTargets } from "../../explore/targets.js";
import { describeBlankPage, findAdditions } from "./builtins.js";
import { Buttons } from "./buttons.js";
import { withCanary } from "./canary.js";
import { readDom } from "./dom.js";
import { findCurrentFibers, findExpandos, plantExpandos } from "./expandos.js";
import { apply, attempt, isObject, withOriginals } from "./intrinsics.js";
import { classifier, snippet } from "./kinds.js";
import { namespaceSample } from "./namespaces.js";
import { ProxyCheck } from "./proxy-check.js";
import { boundTo, sturdyWeakMap } from "./recorder.js";
import { findSpread, framePath, plantGlobals, plantSideChannels } from "./roots.js";
import { Sandbox } from "./sandboxed-call.js";
import { readSlowStores } from "./stores.js";
import { Trials } from "./trials.js";
import { leavesOf, Walker } from "./walker.js";

const MIN_LIBRARY_FUNCTIONS = 10;
const SPREAD = "window";
const SMALL_ANSWER = 4;
const NO_DOM = {
  values: [],
  shown: [],
  choices: [],
  looks: [],
  data: [],
  nodePaths: new Map(),
  complete: true,
};
const { stringify } = JSON;
const { then } = Promise.prototype;
// The host gets text, because the page may have changed how objects are sent.
const asJson = (work) => withOriginals(() => stringify(work() ?? null));

/**
 * One frame's side of a snapshot. The host calls `gather`, `survey`, `namespaces` and `plant`; then `walk`,
 * `call` and `accept` in turn until no call is left; then `finish`. `record` is the recorder's, if installed.
 * After that, `trial` calls the methods of that moment's `Trials`.
 */
export function createProbe(record = null) {
  const proxies = record?.proxies ?? sturdyWeakMap();
  const namespaces = sturdyWeakMap();
  const logs = { __proto__: null };
  const buttons = new Buttons(record?.listening);
  let blank;
  let gathered = [];
  let globals;
  let proxyCheck;
  let dom;
  let walker;
  let insides;
  let plantLibraries;
  let spread;
  let packaged;
  let expandos;
  let trials;
  let arrived = [];
  let asked = 0;
  let awaited = 0;

  function arrive(call, value) {
    if (value !== undefined) arrived.push([{ ...call.place, call }, value]);
    if (!record) proxyCheck.add(value);
  }

  function walkOn() {
    for (const [place, value] of arrived.splice(0)) walker.member(place, { value });
    walker.run();
    plantLibraries?.();
    plantLibraries = null;
    walker.run();
    for (const entry of walker.promises.slice(awaited)) {
      const { place, promise } = entry;
      const kept = (value) => {
        entry.ending = "kept";
        arrived[arrived.length] = [{ ...place, path: `(await ${place.path})`, call: null }, value];
      };
      const broken = () => {
        entry.ending = "broken";
      };
      attempt(() => apply(then, promise, [kept, broken]));
    }
    awaited = walker.promises.length;
  }

  /** Whether a call gives the same again, which a counter or a die with a seed of its own does not. */
  function isSteady(sandbox, call, first) {
    const textOf = (value) => leavesOf(value, "", walker).join();
    const [text, size] = [textOf(first), leavesOf(first, "", walker).length];
    for (let count = size > SMALL_ANSWER ? 1 : 12; count > 0; count--) {
      const again = attempt(() => sandbox.call(call));
      if (again instanceof Promise) again.catch(() => undefined);
      if (textOf(again) !== text) return false;
    }
    return true;
  }

  return {
    describeBlankPage: () => asJson(describeBlankPage),
    findTargets: () => asJson(findTargets),

    nextButton: (kind) => asJson(() => buttons.next(kind)),

    async gather(modules) {
      gathered = await readSlowStores(modules);
    },

    /** Console arguments reach the host first, which hands them back as `path, value, path, value, …`. */
    addLogged: (...logged) =>
      asJson(() => {
        for (let index = 0; index < logged.length; index += 2) {
          logs[logged[index]] ??= [];
          logs[logged[index]].push(logged[index + 1]);
        }
      }),

    /** List the globals. `lexicals` are `[name, () => value]`, and `canary` is its secret or null. */
    survey: (blankPage, lexicals, canary) =>
      asJson(() => {
        blank ??= JSON.parse(blankPage);
        const { additions, builtIns } = withCanary(canary, () => findAdditions(blank));
        globals = additions;
        for (const [name, read] of lexicals) {
          attempt(() => globals.push({ surface: "lexical", path: name, descriptor: { value: read() } }));
        }
        proxyCheck = new ProxyCheck(proxies, builtIns);
        dom = readDom();
        const classify = classifier((object) => proxies.has(object));
        // Until the host has looked, any object may be a proxy.
        const isInstance = (value) =>
          !!record &&
          isObject(value) &&
          !proxies.has(value) &&
          typeof value === "object" &&
          !!classify(value).classSource;
        expandos = findExpandos(dom.nodePaths, isInstance);
        if (!record) for (const { descriptor } of [...globals, ...expandos]) proxyCheck.add(descriptor.value);
      }),

    unchecked: () => proxyCheck.level,
    markProxy(proxy, target, handler) {
      proxies.set(proxy, { target, handler });
    },
    markBound(bound, fn, receiver, args) {
      boundTo.set(bound, { fn, receiver, args });
    },
    descend: () =>
      asJson(() => {
        proxyCheck.descend();
        return proxyCheck.level.length;
      }),

    /** The globals that hold enough functions to be libraries, and the names that no library would know. */
    namespaces: () =>
      asJson(() => {
        const candidates = globals.flatMap(({ path, descriptor: { value } }) => {
          if (!isObject(value) || proxyCheck.builtIns.has(value)) return [];
          const sample = namespaces.get(value) ?? attempt(() => namespaceSample(value, proxies));
          if (!(sample?.count >= MIN_LIBRARY_FUNCTIONS)) return [];
          namespaces.set(value, sample);
          return [{ path, samples: sample.samples }];
        });
        spread = findSpread(globals, proxies);
        if (spread) candidates.push({ path: SPREAD, samples: spread.samples });
        const ids = Array.from(document.querySelectorAll("[id]"), (element) => element.getAttribute("id"));
        const files = performance
          .getEntriesByType("resource")
          .map(({ name }) => name.split(/[?#]/)[0].split("/").pop());
        return { ids, files, candidates };
      }),

    plant: (libraries, maxValues, seconds, sideChannels) =>
      asJson(() => {
        walker = new Walker({
          builtIns: proxyCheck.builtIns,
          proxies,
          nodePaths: dom.nodePaths,
          replacements: findCurrentFibers([...expandos, ...globals]),
          maxValues,
          seconds,
        });
        [insides, arrived, asked, awaited] = [new Map(), [], 0, 0];
        const own = globals.filter((entry) => !libraries.includes(SPREAD) || !spread.members.has(entry));
        const isPackaged = (entry) => libraries.includes(entry.path) || !own.includes(entry);
        packaged = new Set(
          globals
            .filter(isPackaged)
            .map(({ descriptor }) => descriptor.value)
            .filter(isObject),
        );
        plantLibraries = plantGlobals(walker, own, libraries, record);
        const logged = Object.entries(logs).map(([path, values]) => ["console", path, values]);
        if (sideChannels) plantSideChannels(walker, [...gathered, ...logged], record);
        else dom = { ...NO_DOM, shown: dom.shown, choices: dom.choices };
        plantExpandos(walker, sideChannels ? expandos : expandos.filter(({ framework }) => framework));
      }),

    /** Walk what is waiting, and return the calls that this turned up, as rows for `_Call` in probe.py. */
    async walk() {
      withOriginals(walkOn);
      // Enough turns for a promise that has settled, or an async function that awaits only such promises.
      for (let turn = 0; turn < 8; turn++) await undefined;
      return asJson(() => {
        walkOn();
        const fresh = walker.calls.slice(asked).map(({ place, fn, forwards, isField }, index) => {
          const { root, path, depth } = place;
          const isData = !!isField || (!!root.framework && path.endsWith(".getState()"));
          const code = snippet(fn, isField ? 160 : 1500);
          return [asked + index, root.path, path, code, depth, walker.ownerOf(place), !!forwards, isData];
        });
        asked = walker.calls.length;
        return fresh;
      });
    },

    /** The host evaluates this with side effects forbidden. */
    call(indexes) {
      const results = [];
      for (let place = 0; place < indexes.length; place++) {
        const { fn, receiver, args } = walker.calls[indexes[place]];
        results[place] = attempt(() => apply(fn, receiver, args));
      }
      return results;
    },
    accept: (indexes, results) =>
      asJson(() => {
        for (const [place, index] of indexes.entries()) arrive(walker.calls[index], results[place]);
      }),

    /** Gives the function or object that the host must look inside before trying again, or how it ended. */
    callInSandbox: (index) =>
      withOriginals(() => {
        const call = walker.calls[index];
        const sandbox = new Sandbox({
          insides,
          builtIns: walker.builtIns,
          proxies,
          classify: walker.classify,
        });
        const result = attempt(() => [call.forwards ? sandbox.forward(call) : sandbox.call(call)]);
        if (result?.[0] instanceof Promise) result[0].catch(() => undefined);
        const isDone = result && !sandbox.wanted && !sandbox.isOutOfReach;
        const isReading = isDone && (call.forwards || isSteady(sandbox, call, result[0]));
        if (sandbox.wanted) return sandbox.wanted;
        if (isReading) arrive(call, result[0]);
        if (isDone) return isReading ? "done" : "unsteady";
        return sandbox.isOutOfReach ? "out of reach" : "thrown";
      }),

    lookInside: (object, scopeList, fn, receiver, args, ...fields) =>
      asJson(() => {
        const local = Array.from(scopeList ?? []).filter(({ description }) => description !== "Global");
        insides.set(object, {
          scopes: local.map((scope) => scope.object),
          // With no list of scopes, nothing is known of them.
          closures:
            scopeList &&
            local.filter(({ description }) => description !== "Script").map((scope) => scope.object),
          bound: { fn, receiver, args },
          privates: fields.flatMap((name, index) => (index % 2 === 0 ? [[name, fields[index + 1]]] : [])),
        });
      }),

    finish: () =>
      asJson(() => {
        const { roots, classes, outOfRoom } = walker.result();
        const result = {
          frame: framePath(),
          roots: [...roots, ...dom.values],
          classes,
          shown: [...dom.shown, ...(record?.texts ?? [])].join(" ").toWellFormed(),
          choices: dom.choices.join(" ").toWellFormed(),
          looks: dom.looks.join(" ").toWellFormed(),
          data: dom.data,
          unkept: walker.promises.flatMap(({ call, ending }) =>
            call && ending !== "kept" ? walker.calls.indexOf(call) : [],
          ),
          outOfRoom: outOfRoom || !dom.complete,
        };
        const lexical = globals.filter(({ surface }) => surface === "lexical");
        const lexicals = new Map(lexical.map(({ path, descriptor }) => [path, descriptor.value]));
        const added = new Set(globals.map(({ descriptor }) => descriptor.get ?? descriptor.value));
        trials = new Trials(walker, { insides, lexicals, added, libraries: packaged, shown: result.shown });
        gathered = [];
        return result;
      }),

    trial: (method, a, b, c) => asJson(() => trials[method](a, b, c)),
    trialObject: (method, a) => withOriginals(() => trials[method](a)),
    tryPurely: (index) => trials.callPurely(index),
  };
}
