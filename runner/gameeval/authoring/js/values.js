// Walks from a root to the values under it, through the wrappers of frameworks and past their internals.

const MAX_DEPTH = 3;
const MAX_KEYS = 200;
const MAX_FIELDS = 80;
const MAX_LIST_PARTS = 8000;
const MAX_TEXT = 200;
export const NAME = /^(?!\d)[\p{L}\d_$]+$/u;
const READER = /^(snapshot|get(State|Score|Lives|Level))$/;
const INTERNAL =
  /^(\$\$|\$\$typeof|memoizedProps|pendingLanes|__v_isVNode|subTree|deps|_isVue|componentOptions|_vnode|subs|teardown|dirty_flags|isPropagationStopped|pathname|fullPath|historyAction|routeId|hasValue|s0)$/;
// What Phaser puts on every scene.
const SCENE_PLUGINS =
  /^(sys|game|anims|cache|plugins|registry|scale|sound|textures|events|cameras|add|make|scene|children|lights|data|input|load|time|tweens|physics|matter|renderer|camera|math|stage|world|particles|rnd|state|key)$/;
// What it and Pixi put on every object that they draw.
const DRAWING =
  /^(_.*|type|name|state|scene|anims|body|input|data|style|frame|texture|canvas|context|width|height|z|w|tabIndex|ignoreDestroy|renderFlags|cameraFilter|isCropped|hasPostPipeline|dirty|vertex.*|(display|parent|origin|scroll|tint|flip|pipeline|postPipeline|pre[A-Z]|post[A-Z]|filter|render|default|custom|lighting).*)$/;

export const isObject = (value) =>
  (typeof value === "object" && value !== null) || typeof value === "function";
export function attempt(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const owns = (object, ...keys) => keys.every((key) => Object.hasOwn(object, key));
const isScalar = (value) =>
  typeof value === "string" ? value.length <= MAX_TEXT : typeof value === "boolean" || Number.isFinite(value);
const isDrawn = (object) =>
  owns(object, "renderFlags") || owns(object, "_bounds") || owns(object, "_position");
export const isPhaserGame = (object) => owns(object, "isBooted", "canvas", "renderer");
export const isStore = (object) => owns(object, "getState", "subscribe");
export const isVuex = (object) => owns(object, "_modules", "commit");
export const isPinia = (object) => owns(object, "_s", "state", "install");

const tagOf = (object) => object[Symbol.toStringTag];

/** Whether it is the browser's, or a framework's own record of a component, an element, a route or a generator. */
const isInternal = (object) =>
  /(Element|Document|Event|^Text|^Window)$/.test(tagOf(object)) ||
  Object.keys(object)
    .slice(0, MAX_KEYS)
    .some((key) => INTERNAL.test(key));

const isPlain = (value) => !isObject(value) || Array.isArray(value) || value.constructor?.name === "Object";

function phaserScenes(game) {
  const [manager, field] = game.scene?.keys ? ["scene", "keys"] : ["state", "states"];
  const scenes = Object.entries(game[manager]?.[field] ?? {}).filter(([key]) => !key.startsWith("__"));
  return scenes.map(([key, scene]) => [[manager, field, key], scene]);
}

/** Where a Phaser game keeps its state: on its scenes, in its registry, and in fields that it has added. */
function phaserState(game) {
  const added = fields(game).filter(([key, value]) => isPlain(value) && !/^(_|config$|device$)/.test(key));
  const registry = [["registry", "list"], game.registry?.list];
  return [...phaserScenes(game), registry, ...added.map(([key, value]) => [[key], value, key])];
}

/** Phaser's own managers and their parts. In a bundle, the engine's closures lead to them. */
export function phaserMachinery(game) {
  const scenes = phaserScenes(game).map(([, scene]) => scene);
  const isTheGames = (part) => part === game || scenes.includes(part) || isDrawn(part) || part.getChildren;
  const isMachine = (part) => !isPlain(part) && !isTheGames(part);
  const partsOf = (owner) =>
    fields(owner)
      .flatMap(([, part]) => part)
      .filter(isMachine);
  const managers = [game, ...scenes.map((scene) => scene.sys ?? {})].flatMap(partsOf);
  return [...managers, ...managers.flatMap(partsOf)];
}

/** What a wrapper holds, each with the steps to it, or null if the object is no wrapper. */
function unwrap(object) {
  // A computed value is read as it was last left, since computing it could change the game.
  if (object.__v_isRef) return [object.effect ? [["_value"], object._value] : [["value"], object.value]];
  if (owns(object, "v", "reactions", "equals")) return [[["v"], object.v]];
  if (owns(object, "current") && Object.keys(object).length === 1) return [[["current"], object.current]];
  if (isStore(object)) return [[["getState()"], object.getState()]];
  if (isVuex(object) || isPinia(object)) return [[["state"], object.state]];
  if (typeof object.toJS === "function" && typeof object.getIn === "function")
    return [[["toJS()"], object.toJS()]];
  if (isPhaserGame(object)) return phaserState(object);
  if (typeof object.getChildren === "function" && object.scene)
    return [[["getChildren()"], object.getChildren()]];
  if (owns(object, "_reactInternals") || owns(object, "_reactInternalFiber")) {
    const own = fields(object).filter(([key]) => !/^(_|(state|props|context|refs|updater)$)/.test(key));
    return [[["state"], object.state], ...own.map(([key, value]) => [[key], value, key])];
  }
  return null;
}

/** An object's own data. Getters are left alone, but for those that Vue 2 makes of data. */
function fields(owner) {
  const isScene = owns(owner, "load", "add", "game");
  const skipped = isScene ? SCENE_PLUGINS : isDrawn(owner) ? DRAWING : /^__/;
  return Object.keys(owner)
    .slice(0, MAX_KEYS)
    .filter((key) => NAME.test(key) && !skipped.test(key))
    .filter((key) => owns(owner, "__ob__") || !Object.getOwnPropertyDescriptor(owner, key).get)
    .map((key) => [key, owner[key]]);
}

function members(owner) {
  const found = fields(owner).map(([key, value]) => {
    const isReader = typeof value === "function" && READER.test(key) && !value.length;
    return isReader ? [[`${key}()`], attempt(() => owner[key]()), key] : [[key], value, key];
  });
  const data = (isDrawn(owner) || owns(owner, "sys")) && owner.data?.list;
  return data ? [...found, [["data", "list"], data]] : found;
}

/** A list as JSON, and whether that is all of it. If not, the JSON has its objects' scalar fields alone. */
function listAsJson(list) {
  let room;
  const copy = (item, isWhole, depth) => {
    if (room-- < 0 || depth > 6) throw new RangeError("too large");
    if (item == null || isScalar(item)) return item ?? null;
    if (typeof item !== "object" || isInternal(item)) throw new TypeError("not data");
    if (Array.isArray(item) || (isWhole && (tagOf(item) === "Set" || ArrayBuffer.isView(item))))
      return Array.from(item, (member) => copy(member, isWhole, depth + 1));
    const kept = isWhole
      ? Object.entries(item).filter(([, value]) => typeof value !== "function")
      : fields(item)
          .filter(([, value]) => isScalar(value))
          .slice(0, MAX_FIELDS);
    if (isWhole && (isDrawn(item) || item.__v_isRef || owns(item, "reactions")))
      throw new TypeError("not data");
    return Object.fromEntries(kept.map(([key, value]) => [key, copy(value, isWhole, depth + 1)]));
  };
  for (const isWhole of [true, false]) {
    room = MAX_LIST_PARTS;
    const data = attempt(() => copy(list, isWhole, 0));
    if (data) return [JSON.stringify(data), isWhole];
  }
  return null;
}

/**
 * Gives `[path, words, json, isWhole]` for each value under `root`. The words are the names on the path.
 * `seen` has the depth at which each object was walked before.
 */
export function* walk(root, seen) {
  const queue = [[[], [], root]];
  for (const [path, words, value] of queue) {
    if (!isObject(value)) {
      if (isScalar(value)) yield [path, words, JSON.stringify(value), true];
      continue;
    }
    if (seen.get(value) <= words.length || path.length > 12) continue;
    seen.set(value, words.length);
    const isList = Array.isArray(value) || /^(Set$|Uint|Int\d)/.test(tagOf(value));
    if (isList) {
      const json = listAsJson(value);
      if (json) yield [path, words, ...json];
      else if (Array.isArray(value)) yield [[...path, "length"], words, `${value.length}`, true];
      continue;
    }
    const inner = attempt(() => {
      const isClosed = words.length >= MAX_DEPTH || isInternal(value) || ArrayBuffer.isView(value);
      return unwrap(value) ?? (isClosed ? [] : members(value));
    });
    for (const [steps, member, word] of inner ?? [])
      queue.push([[...path, ...steps], word ? [...words, word] : words, member]);
  }
}
