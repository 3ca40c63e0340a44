// Hears an event when the game's listeners are done with it, even if they stop it on its way.

/** Until `signal` aborts, call `act` at the last node of `path` that a real event of this type reaches. */
export function listenLast(path, type, act, signal) {
  for (const node of path) {
    for (const capture of [true, false]) {
      const isLast = node === globalThis && !capture;
      const listener = (event) => event.isTrusted && (isLast || event.cancelBubble) && act(event);
      addEventListener.call(node, type, listener, { capture, passive: false, signal });
    }
  }
}
