// What a page stores, so that none of it reaches the next episode.

import { afterMethod, afterSetter } from "./patch.js";
import { shared } from "./realm.js";

// `outlasts`: whether the game has stored something that a new document would not clear.
export const stored = shared("stored", () => ({ outlasts: false }));

export function installStorage(fresh) {
  if (fresh) {
    localStorage.clear();
    sessionStorage.clear();
    globalThis.name = "";
    globalThis.history.replaceState(null, "");
  }
  const remember = () => {
    stored.outlasts = true;
  };
  afterSetter(Document.prototype, "cookie", remember);
  afterMethod(CookieStore?.prototype, "set", remember);
  afterMethod(IDBFactory.prototype, "open", remember);
  afterMethod(CacheStorage.prototype, "open", remember);
  afterMethod(StorageManager.prototype, "getDirectory", remember);
  // A service worker would answer requests in place of the server that seals them.
  ServiceWorkerContainer.prototype.register = () => new Promise(() => {});
}
