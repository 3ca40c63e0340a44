// XMLHttpRequest and FileReader in the queue of loads. Workers load this too, so it must not touch the DOM.
// The browser's events are held, and the game then gets the same few, however the data was split on its way.

import { queueLoad } from "./loads.js";
import { replaceGetter, replaceMethod, replaceSetter, wrapConstructor } from "./patch.js";

const ENDINGS = ["load", "error", "abort", "timeout"];
const HELD_PROGRESS = ["readystatechange", "progress", ...ENDINGS, "loadend"];
const REQUEST = { unsent: 0, opened: 1, headers: 2, loading: 3, done: 4 };
const READER = { loading: 1, done: 2 };
// For each request or reader whose end the game has not yet been told: the `readyState` that it is shown,
// and the last event of each type that was held.
const transfers = new WeakMap();

function holdProgress(target, source, types) {
  const keep = (event) => {
    const transfer = transfers.get(source);
    if (!transfer || !event.isTrusted) return;
    event.stopImmediatePropagation();
    (target === source ? transfer.events : transfer.uploadEvents).set(event.type, event);
    if (target === source && event.type === "loadend") transfer.finish();
  };
  for (const type of types) addEventListener.call(target, type, keep, true);
}

/** Send each step, as [readyState, type, fields, target], until a listener starts or aborts a transfer. */
function tellSteps(source, transfer, steps) {
  for (const [readyState, type, fields, target = source] of steps) {
    // Once it has ended, `loadend` follows even if a listener has begun the next transfer.
    if (transfers.get(source) !== transfer && !(transfer.hasEnded && type === "loadend")) return;
    transfer.readyState = readyState;
    transfer.hasEnded ||= target === source && ENDINGS.includes(type);
    dispatchEvent.call(
      target,
      type === "readystatechange" ? new Event(type) : new ProgressEvent(type, fields),
    );
  }
  if (transfers.get(source) === transfer) transfers.delete(source);
}

function beginTransfer(what, source, readyState, stepsOf) {
  const { promise, resolve } = Promise.withResolvers();
  const transfer = { readyState, events: new Map(), uploadEvents: new Map(), finish: resolve };
  transfers.set(source, transfer);
  const tell = () => transfer.events.has("loadend") && tellSteps(source, transfer, stepsOf(source, transfer));
  queueLoad(what, () => promise, tell);
}

/** End a transfer early. `stop` makes the browser drop it, and the game is then told `steps`. */
function dropTransfer(source, stop, steps) {
  const dropped = transfers.get(source);
  stop();
  dropped.finish();
  const ending = { events: new Map(), uploadEvents: new Map(), finish() {} };
  transfers.set(source, ending);
  tellSteps(source, ending, steps);
}

const heldSteps = (readyState, events, types, target) =>
  types.filter((type) => events.has(type)).map((type) => [readyState, type, events.get(type), target]);

function requestSteps(request, { events, uploadEvents }) {
  const { opened, headers, loading, done } = REQUEST;
  const loaded = events.get("load");
  const upload = heldSteps(opened, uploadEvents, HELD_PROGRESS, uploadEvents.size ? request.upload : null);
  const body = loaded?.loaded
    ? [
        [loading, "readystatechange"],
        [loading, "progress", loaded],
      ]
    : [];
  const response = loaded ? [[headers, "readystatechange"], ...body] : [];
  return [
    ...upload,
    ...response,
    [done, "readystatechange"],
    ...heldSteps(done, events, [...ENDINGS, "loadend"]),
  ];
}

function showFrom(owner, readyState, blanks) {
  const isHidden = (source) => transfers.get(source)?.readyState < readyState;
  for (const [name, blank] of Object.entries(blanks)) {
    if (!(name in owner)) continue;
    replaceGetter(owner, name, (source, native) => (isHidden(source) ? blank : native()));
  }
  return isHidden;
}

function installRequestStates() {
  const owner = XMLHttpRequest.prototype;
  const asynchronous = new WeakSet();
  const uploads = new WeakSet();
  const timeouts = new WeakMap();
  replaceGetter(owner, "readyState", (request, native) => transfers.get(request)?.readyState ?? native());
  const lacksHeaders = showFrom(owner, REQUEST.headers, { status: 0, statusText: "", responseURL: "" });
  const lacksBody = showFrom(owner, REQUEST.loading, { responseText: "" });
  const isUnfinished = showFrom(owner, REQUEST.done, { responseXML: null });
  replaceGetter(owner, "response", (request, native) => {
    if (["", "text"].includes(request.responseType)) return lacksBody(request) ? "" : native();
    return isUnfinished(request) ? null : native();
  });
  for (const [name, blank] of Object.entries({ getResponseHeader: null, getAllResponseHeaders: "" })) {
    replaceMethod(owner, name, (request, args, native) => (lacksHeaders(request) ? blank : native(...args)));
  }
  // A request takes no game time, so it never times out.
  replaceGetter(owner, "timeout", (request) => timeouts.get(request) ?? 0);
  replaceSetter(owner, "timeout", (request, ms) => timeouts.set(request, ms >>> 0));
  replaceGetter(owner, "upload", (request, native) => {
    if (!uploads.has(request)) holdProgress(native(), request, HELD_PROGRESS);
    uploads.add(request);
    return native();
  });

  replaceMethod(owner, "open", (request, args, native) => {
    if (args.length < 3 || args[2]) asynchronous.add(request);
    else asynchronous.delete(request);
    if (!transfers.has(request)) return native(...args);
    const steps = request.readyState === REQUEST.opened ? [] : [[REQUEST.opened, "readystatechange"]];
    dropTransfer(request, () => native(...args), steps);
  });
  replaceMethod(owner, "send", (request, args, native) => {
    native(...args);
    // A listener of `loadstart` may have aborted it.
    if (!asynchronous.has(request) || request.readyState !== REQUEST.opened) return;
    beginTransfer("A use of XMLHttpRequest", request, REQUEST.opened, requestSteps);
  });
  replaceMethod(owner, "abort", (request, _, native) => {
    if (!isUnfinished(request)) return native();
    const steps = ["readystatechange", "abort", "loadend"].map((type) => [REQUEST.done, type]);
    dropTransfer(request, native, steps);
  });
}

function readerSteps(_, { events }) {
  const started = heldSteps(READER.loading, events, ["loadstart", "progress"]);
  return [...started, ...heldSteps(READER.done, events, [...ENDINGS, "loadend"])];
}

function installReaderStates() {
  const owner = FileReader.prototype;
  replaceGetter(owner, "readyState", (reader, native) => transfers.get(reader)?.readyState ?? native());
  const isReading = showFrom(owner, READER.done, { result: null, error: null });
  for (const name of ["readAsArrayBuffer", "readAsBinaryString", "readAsDataURL", "readAsText"]) {
    replaceMethod(owner, name, (reader, args, native) => {
      if (isReading(reader))
        throw new DOMException("The object is already busy reading.", "InvalidStateError");
      native(...args);
      beginTransfer("A use of FileReader", reader, READER.loading, readerSteps);
    });
  }
  replaceMethod(owner, "abort", (reader, _, native) => {
    if (!isReading(reader)) return native();
    dropTransfer(
      reader,
      native,
      ["abort", "loadend"].map((type) => [READER.done, type]),
    );
  });
}

export function installTransfers() {
  // Engines wrap these methods before they make a request, so ours must be there first.
  installRequestStates();
  installReaderStates();
  const held = { XMLHttpRequest: HELD_PROGRESS, FileReader: ["loadstart", ...HELD_PROGRESS] };
  for (const [name, types] of Object.entries(held)) {
    wrapConstructor(name, (construct, args) => {
      const source = construct(args);
      holdProgress(source, source, types);
      return source;
    });
  }
}
