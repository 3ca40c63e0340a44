// Runs the game's scripts in this world. The page's policy stops the browser from running them in its own.

import { globalEval } from "./clock.js";
import { onEdit, onEnter, onSetAttribute } from "./elements.js";
import { nextTask, patiently, queueLoad } from "./loads.js";
import { afterMethod, afterSetter, guarded, replaceGetter } from "./patch.js";

const CLASSIC_TYPE = /^((text|application)\/(x-)?(java|ecma|j|live)script(1\.\d)?)?$/;
const TASKS_PER_MODULE = 8;
const responseText = Response.prototype.text;
const createElement = Document.prototype.createElement;
const append = Node.prototype.appendChild;
const sources = new Map();
const moduleAddresses = new Set();
const imports = {};
let currentScript = null;
let inlineCount = 0;
let moduleEntered = () => {};

/** "classic", "module", "importmap", or null for data such as a shader. */
export function scriptKind(script) {
  const type = (script.getAttribute("type") ?? "").trim().toLowerCase();
  if (CLASSIC_TYPE.test(type)) return script.noModule ? null : "classic";
  return type === "module" || type === "importmap" ? type : null;
}

function marked(address, mark) {
  const url = new URL(address);
  url.search += `${url.search ? "&" : ""}sealed=${mark}`;
  return url.href;
}

async function request(address, options) {
  const response = await fetch(address, options);
  if (!response.ok) throw new TypeError(`Failed to load ${address}`);
  return responseText.call(response);
}

/** Start to fetch a classic script, if that has not begun. Gives its text, or null if it cannot be had. */
export function fetchSource(address) {
  if (!sources.has(address)) {
    const local = address.startsWith(`${location.origin}/`);
    sources.set(
      address,
      request(local ? marked(address, "source") : address).catch(() => null),
    );
  }
  return sources.get(address);
}

/** A timer's string is the one thing that the browser runs as a real script in the caller's world. */
async function runAsScript(script, source, address) {
  await nextTask();
  await new Promise((resolve) => {
    setTimeout(() => {
      currentScript = script;
    });
    setTimeout(`${source}\n//# sourceURL=${address}`);
    setTimeout(resolve);
  });
  currentScript = null;
}

/** For a script that must have run when its caller goes on. `eval` keeps let, const and class to itself. */
export function runNow(script) {
  const outer = currentScript;
  currentScript = script;
  guarded(() => {
    const evaluate = globalEval(`${script.textContent}\n;(function () { return eval(arguments[0]) })`);
    for (const [, name] of script.textContent.matchAll(/\b(?:let|const|class|var|function)\s+([\w$]+)/g)) {
      if (Object.hasOwn(globalThis, name)) continue;
      try {
        const [get, set] = evaluate(`${name}, [() => ${name}, (...$) => { ${name} = $[0] }]`);
        Object.defineProperty(globalThis, name, { get, set, configurable: true });
      } catch {
        // The name is not one of the script's top level.
      }
    }
  });
  currentScript = outer;
}

/** Give inline source to the server, which serves it beside the page as it would a file. */
async function publish(source) {
  const address = marked(document.baseURI, `inline-${++inlineCount}`);
  return { address, rewritten: await request(address, { method: "PUT", body: source }) };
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

/** The address under which the game loaded this file, which may have a query. */
export function loadedModuleAddress(path) {
  const wanted = new URL(path, location.origin);
  return [...moduleAddresses].find((known) => new URL(known).pathname === wanted.pathname) ?? wanted.href;
}

async function addImportMap(script) {
  for (const [name, target] of Object.entries(JSON.parse(script.textContent).imports ?? {})) {
    const key = /^\.{0,2}\//.test(name) ? new URL(name, document.baseURI).href : name;
    imports[key] ??= new URL(target, document.baseURI).href;
  }
  await request(marked(location.origin, "imports"), { method: "PUT", body: JSON.stringify(imports) });
}

/** Run a script element of any kind to its end, and send its load or error event. */
export async function runScript(script, kind) {
  const announce = (type) => script.src && dispatchEvent.call(script, new Event(type));
  if (kind === "importmap") return addImportMap(script).catch(reportError);
  if (kind === "module") {
    const isFile = script.src && !/^(blob|data):/.test(script.src);
    const inline = isFile
      ? null
      : await publish(script.src ? await fetchSource(script.src) : script.textContent);
    const { namespace } = await startModule(inline?.address ?? script.src);
    let failed = false;
    namespace.catch((error) => {
      failed = error instanceof TypeError && error.message.startsWith("Failed to fetch");
      reportError(error);
    });
    await nextTask();
    return announce(failed ? "error" : "load");
  }
  let source = script.src ? await fetchSource(script.src) : script.textContent;
  if (source === null) return announce("error");
  if (!script.src && /\bimport\s*\(/.test(source)) source = (await publish(source)).rewritten;
  await runAsScript(script, source, /^https?:/.test(script.src) ? script.src : location.href);
  return announce("load");
}

/** Stands in for `import()` in the game's files, so that it takes no game time and follows the import map. */
function trackImport(specifier, options) {
  const caller = new Error().stack?.match(/(https?:\/\/[^\s)]+?):\d+:\d+/)?.[1] ?? document.baseURI;
  let address = /^\.{0,2}\//.test(specifier) ? new URL(specifier, caller).href : `${specifier}`;
  const [name] = Object.keys(imports)
    .filter((key) => key === address || (key.endsWith("/") && address.startsWith(key)))
    .sort((a, b) => b.length - a.length);
  if (name) address = imports[name] + address.slice(name.length);
  const start = async () => {
    if (/^(blob|data):/.test(address)) address = (await publish(await fetchSource(address))).address;
    return startModule(address, options);
  };
  return new Promise((resolve, reject) =>
    queueLoad("A module", start, (it) => resolve(it.namespace), reject),
  );
}

function installAddedScripts() {
  const waiting = new Set();
  let inertDocument;
  const adopt = (script) => {
    // A script that has been through a document with no window counts as started, so the browser skips it.
    inertDocument ??= document.implementation.createHTMLDocument();
    script.text = " ";
    append.call(inertDocument.body, script);
    document.adoptNode(script).text = "";
    waiting.add(script);
    return script;
  };
  const startConnected = () => {
    for (const script of waiting) {
      const kind = script.isConnected && (script.src || script.textContent) && scriptKind(script);
      if (!kind) continue;
      waiting.delete(script);
      if (kind === "classic" && !script.src) runNow(script);
      else {
        if (kind === "classic") fetchSource(script.src);
        queueLoad("A script", () => runScript(script, kind));
      }
    }
  };
  for (const name of ["createElement", "createElementNS"]) {
    afterMethod(Document.prototype, name, (owner, _, element) => {
      if (owner === document && element instanceof HTMLScriptElement) adopt(element);
    });
  }
  afterMethod(Range.prototype, "createContextualFragment", (_, __, fragment) => {
    for (const parsed of fragment.querySelectorAll("script")) {
      const script = adopt(createElement.call(document, "script"));
      for (const { name, value } of parsed.attributes) script.setAttribute(name, value);
      script.text = parsed.textContent;
      parsed.replaceWith(script);
    }
  });
  onEdit(startConnected);
  onEnter((element) => waiting.has(element) && startConnected());
  onSetAttribute((element) => waiting.has(element) && startConnected());
  for (const name of ["src", "text"]) afterSetter(HTMLScriptElement.prototype, name, startConnected);
}

export function installScripts() {
  replaceGetter(Document.prototype, "currentScript", () => currentScript);
  // The server puts a call of enterModule in front of each module. Outside this world it throws.
  const enterModule = (address) => {
    moduleAddresses.add(address);
    moduleEntered();
  };
  Object.defineProperties(Function, {
    enterModule: { value: enterModule },
    trackImport: { value: trackImport },
  });
  installAddedScripts();
}
