// Lists the values in a game that an oracle could read, each with the way to it. It keeps the roots that it
// finds at the start, as a manifest's handles would, so a value that a handle would lose is seen not to change.

import { fibersNamed, sourceOf } from "../../browser/js/lookup.js";
import { mountedComponents, reactRoots, stateOf } from "../../browser/js/react-state.js";
import { readableWindows } from "../../browser/js/windows.js";
import {
  frameworkObjects,
  kindsAlive,
  likelyFunctions,
  sharedScopes,
  soleComponents,
  soleInstances,
  tellingObjects,
} from "./roots.js";
import { labelledNumbers, shownValues, watchCanvasText } from "./shown.js";
import { attempt, isPhaserGame, NAME, phaserMachinery, walk } from "./values.js";

const MAX_VALUES_A_ROOT = 600;
const MAX_VALUES = 8000;
const MAX_VIEWERS = 12;
const LIBRARY =
  /^(\$|_|jQuery.*|Zepto|Phaser|PIXI|THREE|React.*|Redux|Vue|d3|Modernizr|Box2D|Howler|createjs|__.*)$/;

const modules = [];
let [frameworks, instances, others, components, lexicalNames] = [[], [], [], [], []];
let likely;
// Each frame's expression and window, and then the names of its top-level let, const and class.
let framed = [];

const isOwnName = ([name]) => NAME.test(name) && !LIBRARY.test(name);
const declared = (owner, names) =>
  names.map((name) => [name, attempt(() => owner.Function(`return ${name}`)())]);
const properties = (owner) =>
  Object.entries(Object.getOwnPropertyDescriptors(owner))
    .filter(([, { enumerable, get }]) => enumerable && !get)
    .map(([name, { value }]) => [name, value]);

function frameRoots() {
  return readableWindows()
    .slice(1)
    .flatMap(([frame, inner]) => {
      const names = framed.find(([other]) => other === frame)?.[2] ?? [];
      const roots = (variables, step) =>
        variables.filter(isOwnName).map(([name, value]) => ["frame", frame, [step(name)], [name], value]);
      return [
        ...roots(properties(inner), (name) => name),
        ...roots(declared(inner, names), (name) => `eval("${name}")`),
      ];
    });
}

// A root is a kind, a name, the first steps and words of the path, and the value there.
const whole = (kind, roots) => roots.map(([name, value]) => [kind, name, [], [], value]);

function componentRoots(fibers) {
  return fibers.flatMap(([name, fiber]) => {
    const state = stateOf(fiber);
    if (!Array.isArray(state)) return whole("react", [[name, state]]);
    return state.map((value, index) => ["react", name, [`${index}`], [], value]);
  });
}

function scopeRoots(views, allScopes) {
  return views.flatMap(([kind, start, variables], index) => {
    const scopes = Array.from(allScopes[index], ({ object }) => object);
    const read = (name) => scopes.find((scope) => Object.hasOwn(scope, name))?.[name];
    const named = variables.filter((name) => name.length < 3 || !LIBRARY.test(name));
    return named.map((name) => [kind, start, [name], name.length > 2 ? [name] : [], read(name)]);
  });
}

/** Gives `[word, value]` for what the page shows after a word, and for the props of components. */
function labels(fibers) {
  const props = fibers.flatMap(([, fiber]) => Object.entries(fiber.memoizedProps ?? {}));
  return [...labelledNumbers(), ...props.filter(([word]) => word.length > 2 && word !== "children")];
}

export const surveyor = {
  moduleAddresses: () => Array.from(document.querySelectorAll("script[type=module][src]"), ({ src }) => src),
  addModule: (path, namespace) => void modules.push([path, namespace]),
  kindsAlive,

  findRoots(objects, names) {
    lexicalNames = names;
    frameworks = frameworkObjects(objects);
    // Phaser has hundreds of objects of its own, and a game keeps its state on the scenes.
    if (!frameworks.some(([, object]) => isPhaserGame(object)))
      [instances, others] = [soleInstances(objects), tellingObjects(objects)];
    components = soleComponents(mountedComponents(reactRoots()));
    watchCanvasText();
  },

  /** A new function in each frame. Its scopes, given to `noteFrameScopes`, have what the frame has declared. */
  functionsInFrames() {
    framed = readableWindows().slice(1);
    return framed.map(([, inner]) => inner.Function());
  },

  noteFrameScopes(...allScopes) {
    allScopes.forEach((scopes, index) => {
      const script = Array.from(scopes).find(({ description }) => description === "Script");
      framed[index].push(Object.keys(script?.object ?? {}));
    });
  },

  likelyFunctions(objects, most) {
    likely = likelyFunctions(objects, most);
    return likely.functions;
  },

  /** The scopes that these functions see, each with its shortest viewers. Give each function before its scopes. */
  describeScopes(...pairs) {
    const [functions, allScopes] = [0, 1].map((side) => pairs.filter((_, index) => index % 2 === side));
    return sharedScopes(functions, allScopes).map((scope) => {
      const viewers = scope.viewers
        .sort((a, b) => b.isSole - a.isSole || a.source.length - b.source.length)
        .slice(0, scope.variables.length ? MAX_VIEWERS : 0)
        .map((viewer) => ({ ...viewer, start: likely.startOf(viewer.source) }));
      return { ...scope, viewers };
    });
  },

  /** For each start, a function whose source has it, or else an object that is no function. */
  functionsStarting(objects, starts) {
    const functions = objects.filter((object) => typeof object === "function");
    const bySource = new Map(functions.map((fn) => [sourceOf(fn), fn]));
    const sources = [...bySource.keys()];
    const find = (start) => bySource.get(start) ?? bySource.get(sources.find((it) => it.startsWith(start)));
    return starts.map((start) => find(start) ?? {});
  },

  /** Gives `[kind, root, path, words, json, isWhole]` for each value, by the simplest way that there is to it. */
  values(views, ...allScopes) {
    const globals = [...properties(globalThis), ...declared(globalThis, lexicalNames)];
    const windows = readableWindows().map(([, inner]) => inner);
    const libraries = [...globals, ...windows.slice(1).flatMap(properties)]
      .filter(([name]) => LIBRARY.test(name))
      .map(([, library]) => library);
    const engines = frameworks.map(([, object]) => object).filter(isPhaserGame);
    const machinery = engines.flatMap((game) => attempt(() => phaserMachinery(game)) ?? []);
    const seen = new Map([...windows, ...libraries, ...machinery].map((object) => [object, -1]));
    const mounted = mountedComponents(reactRoots());
    const fibers = components
      .map((name) => [name, ...fibersNamed(mounted, name)])
      .filter(({ length }) => length === 2);
    const groups = [
      whole("global", globals.filter(isOwnName)),
      frameRoots(),
      whole("module", modules),
      whole("keys", frameworks),
      componentRoots(fibers),
      whole("instance_of", instances),
      scopeRoots(views, allScopes),
      whole("keys", others),
    ];
    const found = [];
    for (const [frame, { document }] of readableWindows())
      for (const [kind, root, value] of shownValues(document))
        found.push([kind, root, frame ? [frame] : [], [], JSON.stringify(value), true]);
    for (const roots of groups) {
      const before = found.length;
      for (const [kind, name, steps, names, root] of roots) {
        const until = Math.min(found.length + MAX_VALUES_A_ROOT, before + MAX_VALUES);
        attempt(() => {
          for (const [path, words, ...value] of walk(root, seen))
            if (found.push([kind, name, [...steps, ...path], [...names, ...words], ...value]) >= until) break;
        });
      }
    }
    for (const [word, value] of labels(fibers)) {
      const [path, , json] =
        attempt(() => walk(value, new Map(libraries.map((it) => [it, -1]))).next().value) ?? [];
      if (path?.length === 0) found.push(["label", word, [], [], json, true]);
    }
    return found;
  },
};
