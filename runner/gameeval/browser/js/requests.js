// Puts fetches, fonts, WebAssembly and other real-time work in the queue of loads.

import { inTurn, queueLoad } from "./loads.js";
import { note } from "./notes.js";
import { afterConstructor, afterMethod, wrapMethod } from "./patch.js";

const readBody = Response.prototype.arrayBuffer;

function queuePromises(owner, names, what) {
  for (const name of names) {
    wrapMethod(
      owner,
      name,
      (native) =>
        function (...args) {
          return inTurn(what, Reflect.apply(native, this, args));
        },
    );
  }
}

function installPromises() {
  // With the whole body in hand, reading it as a stream no longer waits for the network.
  const whole = (response) => readBody.call(response.clone()).then(() => response);
  globalThis.fetch = (...args) => inTurn("A fetch", fetch(...args).then(whole));
  const bodies = ["arrayBuffer", "blob", "bytes", "formData", "json", "text"];
  queuePromises(Response.prototype, bodies, "Reading a response");
  queuePromises(Blob.prototype, bodies, "Reading a blob");
  queuePromises(globalThis, ["createImageBitmap"], "Decoding an image");
  queuePromises(OffscreenCanvas.prototype, ["convertToBlob"], "Encoding an image");
  queuePromises(FontFace.prototype, ["load"], "A font");
  queuePromises(Object.getPrototypeOf(document.fonts), ["load"], "A font");
  queuePromises(
    WebAssembly,
    ["compile", "compileStreaming", "instantiate", "instantiateStreaming"],
    "WebAssembly",
  );
  const ciphers = ["digest", "encrypt", "decrypt", "sign", "verify", "importKey", "deriveKey", "deriveBits"];
  queuePromises(SubtleCrypto.prototype, ciphers, "Web Crypto");
  queuePromises(OfflineAudioContext.prototype, ["startRendering"], "Rendering sound");
}

/** IndexedDB keeps its own order of events. The clock only waits for them. */
function installDatabases() {
  const waitFor = (types) => (_, __, target) => {
    const over = new Promise((resolve) => {
      for (const type of types) addEventListener.call(target, type, resolve);
    });
    queueLoad("IndexedDB", () => over);
  };
  afterMethod(IDBFactory.prototype, "open", waitFor(["success", "error", "blocked"]));
  afterMethod(IDBFactory.prototype, "deleteDatabase", waitFor(["success", "error", "blocked"]));
  afterMethod(IDBDatabase.prototype, "transaction", waitFor(["complete", "abort"]));
}

const WORKER_MS_A_TICK = 5;
let hasWorker = false;

/** All the ticks that `ready` is allowed could otherwise pass before a worker has even started. */
export async function giveWorkersTime() {
  if (hasWorker) await new Promise((done) => setTimeout(done, WORKER_MS_A_TICK));
}

export function installRequests() {
  installPromises();
  installDatabases();
  for (const name of ["Worker", "SharedWorker"]) {
    afterConstructor(name, () => {
      hasWorker = true;
      note("unclocked", `A ${name} runs in real time, with randomness of its own`);
    });
  }
}
