import { findTargets } from "../../explore/targets.js";
import { describeBlankPage, findAdditions } from "./builtins.js";
import { readDom } from "./dom.js";
import { apply, attempt, isObject, withOriginals } from "./intrinsics.js";
import { snippet } from "./kinds.js";
import { namespaceSample } from "./namespaces.js";
import { ProxyCheck } from "./proxy-check.js";
import { sturdyWeakMap } from "./recorder.js";
import { framePath, plantGlobals, plantSideChannels } from "./roots.js";
import { Sandbox } from "./sandboxed-call.js";
import { readSlowStores } from "./stores.js";
import { Walker } from "./walker.js";

const MIN_LIBRARY_FUNCTIONS = 10;
const NO_DOM = { values: [], shown: [], choices: [], nodePaths: new Map(), complete: true };
const { stringify } = JSON;
const { then } = Promise.prototype;
// The host gets text, because the page may have changed how objects are sent.
const asJson = (work) => withOriginals(() => stringify(work() ?? null));

/**
 * One frame's side of a snapshot. The host calls `gather`, `survey`, `namespaces` and `plant`; then `walk`,
 * `call` and `accept` in turn until no call is left; then `finish`. `record` is the recorder's, if installed.
 */
export function createProbe(record = null) {
  const proxies = record?.proxies ?? sturdyWeakMap();
  const namespaces = sturdyWeakMap();
  const logs = { __proto__: null };
  let blank;
  let gathered = [];
  let globals;
  let proxyCheck;
  let dom;
  let walker;
  let insides;
  let plantLibraries;
  let arrived = [];
  let asked = 0;

  function arrive(place, value) {
    if (value !== undefined) arrived.push([place, value]);
    if (!record) proxyCheck.add(value);
  }

  function walkOn() {
    for (const [place, value] of arrived.splice(0)) walker.member(place, { value });
    walker.run();
    plantLibraries?.();
    plantLibraries = null;
    walker.run();
    for (const { place, promise } of walker.promises.splice(0)) {
      const settled = (value) => {
        arrived[arrived.length] = [{ ...place, path: `(await ${place.path})` }, value];
      };
      attempt(() => apply(then, promise, [settled, () => undefined]));
    }
  }

  return {
    describeBlankPage: () => asJson(describeBlankPage),
    findTargets: () => asJson(findTargets),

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

    /** List the globals. `lexicals` are `[name, () => value]`. */
    survey: (blankPage, lexicals) =>
      asJson(() => {
        blank ??= JSON.parse(blankPage);
        const { additions, builtIns } = findAdditions(blank);
        globals = additions;
        for (const [name, read] of lexicals) {
          attempt(() => globals.push({ surface: "lexical", path: name, descriptor: { value: read() } }));
        }
        proxyCheck = new ProxyCheck(proxies, builtIns);
        if (!record) for (const { descriptor } of globals) proxyCheck.add(descriptor.value);
      }),

    unchecked: () => proxyCheck.level,
    markProxy(proxy, target, handler) {
      proxies.set(proxy, { target, handler });
    },
    descend: () =>
      asJson(() => {
        proxyCheck.descend();
        return proxyCheck.level.length;
      }),

    /** The globals that hold enough functions to be libraries, and the ids that no library would know. */
    namespaces: () =>
      asJson(() => ({
        ids: Array.from(document.querySelectorAll("[id]"), (element) => element.getAttribute("id")),
        candidates: globals.flatMap(({ path, descriptor: { value } }) => {
          if (!isObject(value) || proxyCheck.builtIns.has(value)) return [];
          const sample = namespaces.get(value) ?? attempt(() => namespaceSample(value, proxies));
          if (!(sample?.count >= MIN_LIBRARY_FUNCTIONS)) return [];
          namespaces.set(value, sample);
          return [{ path, samples: sample.samples }];
        }),
      })),

    plant: (libraries, maxValues, seconds, sideChannels) =>
      asJson(() => {
        dom = readDom();
        walker = new Walker({
          builtIns: proxyCheck.builtIns,
          proxies,
          nodePaths: dom.nodePaths,
          maxValues,
          seconds,
        });
        [insides, arrived, asked] = [new Map(), [], 0];
        plantLibraries = plantGlobals(walker, globals, libraries, record);
        const logged = Object.entries(logs).map(([path, values]) => ["console", path, values]);
        if (sideChannels) plantSideChannels(walker, [...gathered, ...logged], record);
        else dom = { ...NO_DOM, shown: dom.shown };
      }),

    /** Walk what is waiting, and return the calls that this turned up, as rows for `_Call` in probe.py. */
    async walk() {
      withOriginals(walkOn);
      // Enough turns for a promise that has settled, or an async function that awaits only such promises.
      for (let turn = 0; turn < 8; turn++) await undefined;
      return asJson(() => {
        walkOn();
        const fresh = walker.calls.slice(asked).map(({ place, fn, forwards }, index) => {
          const { root, path, depth, classId } = place;
          const owner = root.library === "own" ? "" : (walker.classes[classId] ?? null);
          return [asked + index, root.path, path, snippet(fn, 1500), depth, owner, !!forwards];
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
        for (const [place, index] of indexes.entries()) arrive(walker.calls[index].place, results[place]);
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
        if (sandbox.wanted) return sandbox.wanted;
        if (result) arrive(call.place, result[0]);
        return result ? "done" : sandbox.isOutOfReach ? "out of reach" : "thrown";
      }),

    lookInside: (object, scopeList, fn, receiver, args, ...fields) =>
      asJson(() => {
        const local = Array.from(scopeList ?? []).filter(({ description }) => description !== "Global");
        insides.set(object, {
          scopes: local.map((scope) => scope.object),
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
          outOfRoom: outOfRoom || !dom.complete,
        };
        [walker, dom, globals, insides, proxyCheck, gathered] = [null, null, null, null, null, []];
        return result;
      }),
  };
}
