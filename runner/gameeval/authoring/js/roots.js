// Finds what a handle could name: sole objects, React components and closures.

import { fibersNamed, objectsWithKeys, sourceOf } from "../../browser/js/lookup.js";
import { componentOf } from "../../browser/js/react-state.js";
import { attempt, isPhaserGame, isPinia, isStore, isVuex, NAME } from "./values.js";

const START_LENGTH = 40;
const MAX_SHAPES = 200;
const SAMPLE_A_WORD = 4;
const GAME_WORD = /score|lives|level|player|game|board|guess|answer|secret|won\b|over\b|click|key|random/gi;
const GAME_KEY =
  /^_?(score|points|lives|health|level|moves|board|grid|cells|cards|tiles|player|guesses|answer|secret|solution|mines|won|gameOver)$/i;
// Names that survive minifying in React, Vue, Svelte, Redux, Immer, routers and core-js.
const FRAMEWORK_WORD =
  /memoized(State|Props)|\.(lanes|alternate|stateNode|sortIndex|shapeFlag|reactions|deps|elm|draft_|sham)\b|expirationTime|priorityLevel|__v_|_isVue|__ob__|\$\$typeof|\.\$\$\.|@@redux|Minified Redux|@@__IMMUTABLE|__ownerID|\[Immer\]|\.pathname\b|createHref|(push|replace)State\(/;

export const isNative = (fn) => sourceOf(fn).endsWith("[native code] }");
const typeOf = (object) =>
  attempt(() => Object.getOwnPropertyDescriptor(Object.getPrototypeOf(object), "constructor").value);

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const byName = ([a], [b]) => (a < b ? -1 : a > b ? 1 : 0);

/** The shortest start of `source` that none of the `others` has. */
function distinctStart(source, others) {
  let length = START_LENGTH;
  const isShared = (start) => others.some((other) => other !== source && other.startsWith(start));
  while (length < source.length && isShared(source.slice(0, length))) length += START_LENGTH / 2;
  const start = source.slice(0, length);
  return start.isWellFormed() ? start : source.slice(0, length + 1);
}

/** The fewest of `keys`, and at least `least`, that no other object has. */
function distinctKeys(objects, keys, least) {
  let rivals = objects;
  for (let count = Math.min(least, keys.length); count <= Math.min(keys.length, 8); count++) {
    rivals = objectsWithKeys(rivals, keys.slice(0, count));
    if (rivals.length === 1) return keys.slice(0, count).join();
  }
  return null;
}

function frameworkKeys(object) {
  if (isStore(object)) return ["getState", "subscribe", ...Object.keys(object)];
  if (isPhaserGame(object)) return ["isBooted", "canvas", "renderer"];
  return isVuex(object) ? ["_modules", "commit"] : isPinia(object) ? ["_s", "state", "install"] : null;
}

function tellingKeys(object, vueData) {
  const keys = Object.keys(object).filter((key) => NAME.test(key) && !/^__/.test(key));
  const telling = keys.filter((key) => GAME_KEY.test(key));
  const isOwn = (key) => Object.getOwnPropertyDescriptor(object, key).value !== undefined;
  const isObserved = Object.hasOwn(object, "__ob__") || vueData.has(object);
  if (Array.isArray(object) || Object.hasOwn(object, "window") || !(isObserved || telling.some(isOwn)))
    return null;
  return keys.length ? [...new Set([...telling, ...keys])] : null;
}

/** Gives `[keys, object]` for each object that some of the keys from `keysOf` tell from all others. */
function keyed(objects, keysOf) {
  const all = objects.map((object) => [attempt(() => typeof object === "object" && keysOf(object)), object]);
  const fitting = all.filter(([keys]) => keys);
  const shapes = [...grouped(fitting, ([keys]) => `${keys}`)].sort(byName).slice(0, MAX_SHAPES);
  const found = shapes.map(([, [[keys]]]) => distinctKeys(objects, keys, 2)).filter((keys) => keys);
  return [...new Set(found)].map((keys) => [keys, objectsWithKeys(objects, keys.split(","))[0]]);
}

export const frameworkObjects = (objects) => keyed(objects, frameworkKeys);

/** The objects that have a key such as `score`, and the `data` of Vue's components. */
export function tellingObjects(objects) {
  const dataOf = (object) => attempt(() => Object.hasOwn(object, "subTree") && object.data.__v_raw);
  const vueData = new Set(objects.map(dataOf));
  return keyed(objects, (object) => tellingKeys(object, vueData));
}

/** Gives `[class name, object]` for each object that is the only one of its class. */
export function soleInstances(objects) {
  const instances = objects.filter((object) => {
    const type = typeOf(object);
    if (typeof type !== "function" || type === Object || type === Function || type === Array) return false;
    return attempt(() => !Object.hasOwn(object, "constructor") && Object.keys(object).length);
  });
  return [...grouped(instances, typeOf)]
    .filter(
      ([type, { length }]) => length === 1 && type.name.length > 2 && NAME.test(type.name) && !isNative(type),
    )
    .map(([type, [object]]) => [type.name, object])
    .sort(byName);
}

/** The name, or else the start of the source, of each component that is mounted once. */
export function soleComponents(fibers) {
  const groups = grouped(fibers, componentOf);
  const sources = [...groups.keys()].map(sourceOf);
  const names = [...groups.keys()].map((component) => {
    const own = component.displayName ?? component.name;
    const names = [own.length > 2 && own, distinctStart(sourceOf(component), sources)];
    return (
      groups.get(component).length === 1 && names.find((it) => it && fibersNamed(fibers, it).length === 1)
    );
  });
  return names.filter((name) => name);
}

/** The names of the classes that have an instance, and the source of each function. Both grow as a game starts. */
export function kindsAlive(objects) {
  const kinds = objects.map((object) => (typeof object === "function" ? object : typeOf(object)));
  const functions = new Set(objects.filter((object) => typeof object === "function").map(sourceOf));
  return functions.size + new Set(kinds.filter((_, index) => typeof objects[index] !== "function")).size;
}

/** One closure of each of the functions that are likeliest to see a game's state, and how many each has. */
export function likelyFunctions(objects, most) {
  const likeness = (source) =>
    new Set(source.toLowerCase().match(GAME_WORD)).size +
    /\+\+|[+-]=|\.value\b/.test(source) -
    3 * FRAMEWORK_WORD.test(source) -
    /\bthis\b/.test(source) / 2;
  const bySource = grouped(
    objects.filter((fn) => typeof fn === "function" && !isNative(fn)),
    sourceOf,
  );
  const sources = [...bySource.keys()];
  const ranked = sources
    .filter((source) => source.length < 50000)
    .sort()
    .map((source) => [source, likeness(source)])
    .sort((a, b) => b[1] - a[1]);
  // A few of a framework's own, to tell which scopes it shares.
  const theirs = ranked.slice(most).filter(([source]) => FRAMEWORK_WORD.test(source));
  const byWord = grouped(theirs, ([source]) => FRAMEWORK_WORD.exec(source)[0]);
  const sample = [...byWord.values()].flatMap((group) => group.slice(0, SAMPLE_A_WORD));
  const functions = [...ranked.slice(0, most), ...sample].flatMap(([source]) =>
    bySource.get(source).slice(0, 3),
  );
  return { functions, startOf: (source) => distinctStart(source, sources) };
}

/**
 * The scopes of these closures. Each has its `variables`, and the `viewers` that see it from all their closures.
 * A scope has no identity in the protocol, so it is known by its variables and their values.
 */
export function sharedScopes(functions, allScopes) {
  const byShape = new Map();
  const counts = grouped(functions, sourceOf);
  functions.forEach((fn, index) => {
    const inner = [];
    for (const { description, object } of Array.from(allScopes[index])) {
      if (/^(Global|Script|With)/.test(description)) continue;
      const variables = Object.keys(object);
      const alike = byShape.get(`${description} ${variables}`) ?? [];
      byShape.set(`${description} ${variables}`, alike);
      const isSame = (other) => variables.every((name) => Object.is(other.object[name], object[name]));
      const scope = alike.find(isSame) ?? alike[alike.push({ object, variables, seenBy: [] }) - 1];
      scope.seenBy.push({ source: sourceOf(fn), inner: [...inner] });
      inner.push(...variables);
    }
  });
  return [...byShape.values()].flat().map(({ object, variables, seenBy }) => {
    const viewers = [...grouped(seenBy, ({ source }) => source)]
      .filter(([source, { length }]) => length === counts.get(source).length)
      .map(([source, [{ inner }, ...others]]) => ({ source, inner, isSole: !others.length }));
    // A compiler writes one or two such functions into a game's own component.
    const isMixed = viewers.filter(({ source }) => FRAMEWORK_WORD.test(source)).length > 2;
    const data = variables.filter((name) => NAME.test(name) && typeof object[name] !== "function");
    return { variables: data, viewers, isMixed };
  });
}
