// XMLHttpRequest and FileReader in the queue of loads.

import { queueLoad } from "./loads.js";
import { afterConstructor, afterMethod } from "./patch.js";

/** XMLHttpRequest and FileReader: their events are kept, and sent again in turn. */
function queueProgress(name, starters) {
  const types = ["readystatechange", "progress", "load", "error", "timeout", "loadend"];
  const transfers = new WeakMap();
  afterConstructor(name, (source) => {
    const keep = (event) => {
      const transfer = transfers.get(source);
      if (!transfer || !event.isTrusted) return;
      event.stopImmediatePropagation();
      transfer.events.set(event.type, event);
      if (event.type !== "loadend") return;
      transfers.delete(source);
      transfer.finish();
    };
    for (const type of types) addEventListener.call(source, type, keep);
  });
  const owner = globalThis[name].prototype;
  for (const starter of starters) {
    afterMethod(owner, starter, (source) => {
      if (source.readyState === source.DONE) return;
      const events = new Map();
      const finished = new Promise((finish) => transfers.set(source, { events, finish }));
      const replay = () => {
        for (const type of types.filter((kept) => events.has(kept))) {
          dispatchEvent.call(source, new ProgressEvent(type, events.get(type)));
        }
      };
      queueLoad(`A use of ${name}`, () => finished, replay);
    });
  }
  // Opening again drops a request with no event.
  afterMethod(owner, "open", (source) => {
    transfers.get(source)?.finish();
    transfers.delete(source);
  });
}

export function installTransfers() {
  queueProgress("XMLHttpRequest", ["send"]);
  queueProgress("FileReader", ["readAsArrayBuffer", "readAsBinaryString", "readAsDataURL", "readAsText"]);
}
