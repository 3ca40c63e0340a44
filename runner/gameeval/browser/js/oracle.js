// Evaluates the manifest's JavaScript, with its handles in scope. They are held here, and are no globals.

import { globalEval } from "./clock.js";
import { loadedModuleAddress, startModule } from "./modules.js";
import { describe } from "./notes.js";
import { serialize } from "./serialize.js";

// So that the closures of one function do not crowd out the others.
const MAX_ALIKE = 60;
const handles = Object.create(null);
const compiled = new Map();
const functionSource = Function.prototype.toString;

function compile(source) {
  try {
    return new Function(`with (arguments[0]) return (${source}\n)`).bind(globalThis, handles);
  } catch {
    // Statements, then. This throws if they are not valid either.
    new Function(source);
    const usesHandles = () => Object.keys(handles).some((name) => source.includes(name));
    const scoped = new Function("with (arguments[0]) return eval(arguments[1])");
    // Outside a function, what they declare is there for later scripts.
    return () => (usesHandles() ? scoped.call(globalThis, handles, source) : globalEval(source));
  }
}

export function evaluate(source) {
  if (!compiled.has(source)) compiled.set(source, compile(source));
  return compiled.get(source)();
}

/** The message of the first syntax error in `scripts`, which has sources by their manifest key, or null. */
export function findSyntaxError(scripts) {
  for (const [key, source] of Object.entries(scripts)) {
    try {
      compiled.set(source, compile(source));
    } catch (error) {
      return `${key} is not valid JavaScript: ${error.message}`;
    }
  }
  return null;
}

/** The value of `source` as JSON. A fault is blamed on `key`. */
export function readJson(key, source, limits) {
  try {
    return serialize(evaluate(source), limits);
  } catch (error) {
    throw new Error(`${key} failed: ${describe(error).slice(0, 300)}`);
  }
}

export function bindHandle(name, get, set) {
  Object.defineProperty(handles, name, { get, set, configurable: true, enumerable: true });
}

export function forgetHandles() {
  for (const name of Object.keys(handles)) delete handles[name];
}

export async function bindModule(name, path) {
  const { namespace } = await startModule(loadedModuleAddress(path));
  const waiting = Symbol();
  const module = await Promise.race([namespace, waiting]);
  if (module === waiting) throw new Error("the module is still waiting at its top level");
  bindHandle(name, () => module);
}

/** An object's first few fields, read without calling a getter. */
function outline(object) {
  const fields = Object.keys(object).map((key) => {
    const { value } = Object.getOwnPropertyDescriptor(object, key);
    const isScalar = ["number", "boolean", "string"].includes(typeof value);
    return isScalar ? `${key}: ${JSON.stringify(value).slice(0, 16)}` : key;
  });
  return `{${fields.slice(0, 6).join(", ")}}`;
}

/** Bind the one instance among `objects`, of the class with this name if one is given. */
export function bindInstance(name, objects, className) {
  const isOfClass = (object) => {
    for (let type = Object.getPrototypeOf(object); type; type = Object.getPrototypeOf(type)) {
      if (Object.getOwnPropertyDescriptor(type, "constructor")?.value?.name === className) return true;
    }
    return false;
  };
  const found = objects.filter((object) => {
    try {
      return !Object.hasOwn(object, "constructor") && (!className || isOfClass(object));
    } catch {
      return false;
    }
  });
  // The engine keeps an empty template of some objects.
  const filled = found.filter((object) => Object.values(object).some((value) => value !== undefined));
  const instances = filled.length ? filled : found;
  if (instances.length !== 1) {
    const candidates = instances.map(outline).sort().slice(0, 4).join(", ");
    throw new Error(`there are ${instances.length} instances, and not one${candidates && `: ${candidates}`}`);
  }
  bindHandle(name, () => instances[0]);
}

/** The functions whose source has this word, in an order that does not depend on the heap. */
export function functionsNaming(functions, word, most) {
  const pattern = new RegExp(`(?<![\\w$])(?<![^.]\\.)${word.replaceAll("$", "\\$")}(?![\\w$])`);
  return functions
    .filter((item) => typeof item === "function")
    .map((item) => [functionSource.call(item), item])
    .filter(([source]) => pattern.test(source) && !source.endsWith("[native code] }"))
    .filter(([source]) => !source.includes("$given"))
    .sort(([a], [b]) => a.length - b.length || (a < b ? -1 : a > b ? 1 : 0))
    .filter(([source], index, all) => source !== all[index - MAX_ALIKE]?.[0])
    .map(([, item]) => item)
    .slice(0, most);
}
