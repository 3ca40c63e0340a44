// Puts fetches, fonts, WebAssembly and other real-time work in the queue of loads.

import { inTurn, queueLoad } from "./loads.js";
import { afterMethod, replaceGetter, wrapMethod } from "./patch.js";
import { ownDocument } from "./realm.js";

const readBody = Response.prototype.arrayBuffer;
const readBlobBytes = Blob.prototype.arrayBuffer;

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

/** A stream that needs no task of the browser's, and so comes in the same pieces at the same time. */
function streamOf(content) {
  return new ReadableStream({
    type: "bytes",
    async start(controller) {
      const buffer = await content;
      if (buffer.byteLength) controller.enqueue(new Uint8Array(buffer.slice(0)));
      controller.close();
      controller.byobRequest?.respond(0);
    },
  });
}

function installFetch() {
  const contents = new WeakMap();
  const bodyStreams = new WeakMap();
  // With the whole body in hand, reading it no longer waits for the network.
  const whole = async (response) => {
    contents.set(response, await readBody.call(response.clone()));
    return response;
  };
  globalThis.fetch = (...args) => inTurn("A fetch", fetch(...args).then(whole));
  afterMethod(Response.prototype, "clone", (response, _, copy) => contents.set(copy, contents.get(response)));
  replaceGetter(Response.prototype, "body", (response, native) => {
    if (!contents.get(response)?.byteLength) return native();
    if (!bodyStreams.has(response)) bodyStreams.set(response, streamOf(contents.get(response)));
    return bodyStreams.get(response);
  });
  Blob.prototype.stream = function () {
    return streamOf(inTurn("Reading a blob", readBlobBytes.call(this)));
  };
}

function installPromises() {
  const bodies = ["arrayBuffer", "blob", "bytes", "formData", "json", "text"];
  queuePromises(Response.prototype, bodies, "Reading a response");
  queuePromises(Blob.prototype, bodies, "Reading a blob");
  queuePromises(globalThis, ["createImageBitmap"], "Decoding an image");
  queuePromises(OffscreenCanvas.prototype, ["convertToBlob"], "Encoding an image");
  queuePromises(FontFace.prototype, ["load"], "A font");
  queuePromises(Object.getPrototypeOf((ownDocument ?? globalThis).fonts), ["load"], "A font");
  queuePromises(
    WebAssembly,
    ["compile", "compileStreaming", "instantiate", "instantiateStreaming"],
    "WebAssembly",
  );
  const ciphers = ["digest", "encrypt", "decrypt", "sign", "verify", "importKey", "deriveKey", "deriveBits"];
  queuePromises(SubtleCrypto.prototype, ciphers, "Web Crypto");
  queuePromises(OfflineAudioContext?.prototype, ["startRendering"], "Rendering sound");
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

export function installRequests() {
  installFetch();
  installPromises();
  installDatabases();
}
