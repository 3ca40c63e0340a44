// Fetches a game's scripts, and runs them as scripts and as modules. It needs no document.

import { patiently, queueLoad } from "./loads.js";
import { uniqueId } from "./ports.js";
import { ownDocument, siteOrigin } from "./realm.js";
import { nextTask } from "./tasks.js";

const TASKS_PER_MODULE = 8;
const responseText = Response.prototype.text;
const startAddress = location.href;
const sources = new Map();
const moduleAddresses = new Set();
const imports = {};
let moduleEntered = () => {};

export const baseAddress = () => ownDocument?.baseURI ?? startAddress;
export const isServed = (address) => address.startsWith(`${siteOrigin}/`);

/** The address with a last parameter by which the server knows the runtime's own requests. */
export function marked(address, mark) {
  const url = new URL(address);
  url.search += `${url.search ? "&" : ""}sealed=${mark}`;
  return url.href;
}

/** The text at an address. Rejects if there is none. */
export async function requestText(address, options) {
  const response = await fetch(address, options);
  if (!response.ok) throw new TypeError(`Failed to load ${address}`);
  return responseText.call(response);
}

/** Start to fetch a classic script, if that has not begun. Gives its text, or null if it cannot be had. */
export function fetchSource(address) {
  if (!sources.has(address)) {
    const source = requestText(isServed(address) ? marked(address, "source") : address);
    sources.set(
      address,
      source.catch(() => null),
    );
  }
  return sources.get(address);
}

/** Give inline source to the server, which serves it beside the page as it would a file. */
export async function publish(source) {
  const base = isServed(baseAddress()) ? baseAddress().replace(/[?&]sealed=worker/, "") : siteOrigin;
  const address = marked(base, `inline-${uniqueId()}`);
  return { address, rewritten: await requestText(address, { method: "PUT", body: source }) };
}

/** A timer's string is the one thing that the browser runs as a real script in the caller's world. */
export async function runAsScript(source, address, justBefore = () => {}) {
  const mayImport = !isServed(address ?? "") && /\bimport\s*[(/]/.test(source);
  const text = mayImport ? (await publish(source)).rewritten : source;
  await nextTask();
  await new Promise((resolve) => {
    setTimeout(justBefore);
    setTimeout(`${text}\n//# sourceURL=${isServed(address ?? "") ? address : location.href}`);
    setTimeout(resolve);
  });
}

/**
 * Wait while the browser walks the imports of a module that has run before, which takes a few tasks for each
 * level. Tasks are counted, and not time, so that a busy machine gives the game the same ticks.
 */
async function importedAgain(namespace) {
  let tasksLeft = TASKS_PER_MODULE * (moduleAddresses.size + 2);
  const stop = () => {
    tasksLeft = 0;
  };
  namespace.then(stop, stop);
  while (tasksLeft-- > 0) await nextTask();
}

/** Start a module, and wait for its imports but not for its top-level awaits, which may need the clock. */
export async function startModule(address, options) {
  const entered = new Promise((resolve) => {
    moduleEntered = resolve;
  });
  const namespace = import(address, options);
  const started = moduleAddresses.has(address) ? importedAgain(namespace) : entered;
  await patiently("A module", Promise.race([started, namespace]));
  await nextTask();
  return { namespace };
}

/** Start a module that nothing imports. Gives whether its files were there. Its exceptions are reported. */
export async function runModule(address) {
  const { namespace } = await startModule(address);
  let isMissing = false;
  namespace.catch((error) => {
    isMissing = error instanceof TypeError && error.message.startsWith("Failed to fetch");
    reportError(error);
  });
  await nextTask();
  return !isMissing;
}

/** The address under which the game loaded this file, which may have a query or a base path. */
export function loadedModuleAddress(path) {
  const wanted = new URL(path, siteOrigin);
  const known = [...moduleAddresses].map((address) => new URL(address));
  const page = new URL(baseAddress()).pathname;
  const isBelowBase = ({ pathname }) =>
    pathname.endsWith(wanted.pathname) && page.startsWith(pathname.slice(0, 1 - wanted.pathname.length));
  return (known.find((url) => url.pathname === wanted.pathname) ?? known.find(isBelowBase) ?? wanted).href;
}

export async function addImportMap(text) {
  for (const [name, target] of Object.entries(JSON.parse(text).imports ?? {})) {
    const key = /^\.{0,2}\//.test(name) ? new URL(name, baseAddress()).href : name;
    imports[key] ??= new URL(target, baseAddress()).href;
  }
  await requestText(marked(siteOrigin, "imports"), { method: "PUT", body: JSON.stringify(imports) });
}

/** Stands in for `import()` in the game's files, so that it takes no game time and follows the import map. */
export function trackImport(specifier, options) {
  const caller = new Error().stack?.match(/(https?:\/\/[^\s)]+?):\d+:\d+/)?.[1] ?? baseAddress();
  let address = /^\.{0,2}\//.test(specifier) ? new URL(specifier, caller).href : `${specifier}`;
  const [name] = Object.keys(imports)
    .filter((key) => key === address || (key.endsWith("/") && address.startsWith(key)))
    .sort((a, b) => b.length - a.length);
  if (name) address = imports[name] + address.slice(name.length);
  // A blob's address may be revoked before its turn.
  const inline = /^(blob|data):/.test(address) ? fetchSource(address) : null;
  const start = async () => startModule(inline ? (await publish(await inline)).address : address, options);
  return new Promise((resolve, reject) =>
    queueLoad("A module", start, (started) => resolve(started.namespace), reject),
  );
}

export function installModules() {
  // The server puts a call of enterModule in front of each module. In the page's own world it throws.
  const enterModule = (address) => {
    moduleAddresses.add(address);
    moduleEntered();
  };
  Object.defineProperties(Function, {
    enterModule: { value: enterModule },
    trackImport: { value: trackImport },
  });
}
