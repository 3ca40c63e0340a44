// An audio worklet's global scope, kept in the game's own world so that its messages and chance are the game's.

import { inTurn } from "./loads.js";
import { requestText, trackImport } from "./modules.js";
import { note } from "./notes.js";

// The processors that modules have registered. A module runs once, however many contexts add it.
const moduleProcessors = new Map();
let nextProcessorPort = null;

const failToLoad = () => Promise.reject(new DOMException("Unable to load a worklet's module.", "AbortError"));

class WorkletProcessor {
  port = nextProcessorPort;
}

export function constructProcessor(type, port, options) {
  nextProcessorPort = port;
  return new type(options);
}

function workletGlobals(context, types) {
  return {
    sampleRate: context.sampleRate,
    get currentTime() {
      return context.currentTime;
    },
    get currentFrame() {
      return Math.round(context.currentTime * context.sampleRate);
    },
    registerProcessor: (name, type) => void types.set(name, type),
    AudioWorkletProcessor: WorkletProcessor,
  };
}

/** Only the browser can link a module, and then its globals are the game's. */
async function runWorkletModule(context, address) {
  note("unclocked", `The audio worklet ${address} imports or exports, so it shares the game's globals`);
  const globals = workletGlobals(context, moduleProcessors);
  for (const name of Object.keys(globals).filter((key) => !(key in globalThis))) {
    const set = (value) => Object.defineProperty(globalThis, name, { value, writable: true });
    Object.defineProperty(globalThis, name, { get: () => globals[name], set, configurable: true });
  }
  await trackImport(address).catch(failToLoad);
}

export class WorkletScope {
  #types = new Map();
  #modules = new Map();

  constructor(context) {
    this.context = context;
    const globals = workletGlobals(context, this.#types);
    const scope = new Proxy(globals, { get: (own, name) => (name in own ? own[name] : globalThis[name]) });
    this.globals = Object.assign(globals, { window: undefined, document: undefined, globalThis: scope });
  }

  processorType(name) {
    return this.#types.get(name) ?? moduleProcessors.get(name);
  }

  async addModule(address) {
    if (!this.#modules.has(address)) this.#modules.set(address, this.#run(address));
    return this.#modules.get(address);
  }

  async #run(address) {
    const source = await inTurn("A worklet", requestText(address)).catch(failToLoad);
    let run;
    try {
      run = new Function(`with (this) (function () { "use strict"; ${source}\n})()`);
    } catch {
      return runWorkletModule(this.context, address);
    }
    try {
      run.call(this.globals);
    } catch (error) {
      reportError(error);
    }
  }
}
