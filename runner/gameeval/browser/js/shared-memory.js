// Threads on shared memory see each other's writes as they happen, so no order of messages makes them repeat.

export const SHARED_MEMORY = "Threads share memory, so they run in real time";
const MAX_OBJECTS_SEARCHED = 10_000;
const isIsolated = globalThis.crossOriginIsolated;

/** Whether a cloned message holds shared memory. */
export function sharesMemory(parcel) {
  if (!isIsolated || !parcel) return false;
  const found = new Set([parcel]);
  for (const value of found) {
    const kind = Object.prototype.toString.call(value);
    if (kind === "[object SharedArrayBuffer]") return true;
    const isView = ArrayBuffer.isView(value) || kind === "[object WebAssembly.Memory]";
    const isCollection = kind === "[object Map]" || kind === "[object Set]";
    for (const inner of isView ? [value.buffer] : isCollection ? value.values() : Object.values(value)) {
      if (typeof inner === "object" && inner && found.size < MAX_OBJECTS_SEARCHED) found.add(inner);
    }
  }
  return false;
}
