// Runs the game's scripts in this world. The page's policy stops the browser from running them in its own.

import { globalEval } from "./clock.js";
import { onEdit, onEnter, onSetAttribute } from "./elements.js";
import { queueLoad } from "./loads.js";
import { addImportMap, fetchSource, publish, runAsScript, runModule } from "./modules.js";
import { afterMethod, afterSetter, guarded, replaceGetter } from "./patch.js";
import { shared } from "./realm.js";

const CLASSIC_TYPE = /^((text|application)\/(x-)?(java|ecma|j|live)script(1\.\d)?)?$/;
const createElement = Document.prototype.createElement;
const append = Node.prototype.appendChild;
let currentScript = null;

/** "classic", "module", "importmap", or null for data such as a shader. */
export function scriptKind(script) {
  const type = (script.getAttribute("type") ?? "").trim().toLowerCase();
  if (CLASSIC_TYPE.test(type)) return script.noModule ? null : "classic";
  return type === "module" || type === "importmap" ? type : null;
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

/** Run a script element of any kind to its end, and send its load or error event. */
export async function runScript(script, kind) {
  const announce = (type) => script.src && dispatchEvent.call(script, new Event(type));
  if (kind === "importmap") return addImportMap(script.textContent).catch(reportError);
  const isModuleFile = kind === "module" && script.src && !/^(blob|data):/.test(script.src);
  if (isModuleFile) return announce((await runModule(script.src)) ? "load" : "error");
  const source = script.src ? await fetchSource(script.src) : script.textContent;
  if (source === null) return announce("error");
  if (kind === "module")
    return announce((await runModule((await publish(source)).address)) ? "load" : "error");
  await runAsScript(source, script.src, () => {
    currentScript = script;
  });
  currentScript = null;
  return announce("load");
}

function installAddedScripts() {
  // A script that one document has made may be put into another.
  const waiting = shared("waitingScripts", () => new Set());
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
      const kind =
        script.isConnected &&
        script.ownerDocument === document &&
        (script.src || script.textContent) &&
        scriptKind(script);
      if (!kind) continue;
      waiting.delete(script);
      if (kind === "classic" && !script.src) runNow(script);
      else {
        if (kind === "classic" || script.src.startsWith("blob:")) fetchSource(script.src);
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
  installAddedScripts();
}
