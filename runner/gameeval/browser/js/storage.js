// What a page stores or is granted. Its answers take no game time, and none of it reaches the next episode.

import { answerInTurn, inTurn, queueLoad } from "./loads.js";
import { note } from "./notes.js";
import { afterMethod, afterSetter, onFirstRead, replaceMethod, standIn } from "./patch.js";
import { shared } from "./realm.js";

// `outlasts`: whether the game has stored something that a new document would not clear.
// `hasWarmCache`: whether it has loaded something that the renderer would give the next page at once.
// `staleAreas`: the getter of each storage area that may still hold an earlier episode's items.
export const stored = shared("stored", () => ({ outlasts: false, hasWarmCache: false, staleAreas: [] }));

// The machine's free disk would decide this.
const QUOTA_BYTES = 2 ** 31;

function rememberStored() {
  stored.outlasts = true;
}

/** Opening an area takes time, so this waits until the game reads one or goes to another page. */
export function clearStaleStorage() {
  for (const open of stored.staleAreas.splice(0)) open().clear();
}

function installLocks() {
  const owner = LockManager.prototype;
  const { query } = owner;
  // The browser answers in order, so by the second answer it has granted and released all that it can.
  const awaitGrants = (locks) => queueLoad("A lock", () => query.call(locks).then(() => query.call(locks)));
  replaceMethod(owner, "query", (_, __, native) => inTurn("A lock", native()));
  replaceMethod(owner, "request", (locks, args, native) => {
    const callback = args.pop();
    const hold = (lock) =>
      inTurn("A lock", Promise.resolve(lock))
        .then(callback)
        .finally(() => awaitGrants(locks));
    awaitGrants(locks);
    const released = native(...args, hold);
    const tell = () => inTurn("A lock", released);
    return released.then(tell, tell);
  });
}

/** A service worker would answer requests in place of the server that seals them, so none ever starts. */
function installServiceWorkers() {
  const owner = ServiceWorkerContainer.prototype;
  const registrations = new Map();
  const answer = (value) => inTurn("A service worker", Promise.resolve(value));
  const registrationFor = (scope) => {
    const workers = { active: null, installing: null, waiting: null, onupdatefound: null };
    const fields = {
      ...workers,
      scope,
      update: () => answer(registration),
      unregister: () => answer(registrations.delete(scope)),
    };
    const registration = standIn(ServiceWorkerRegistration, fields, new EventTarget());
    return registration;
  };
  const register = async (address, options) => {
    const url = new URL(address, document.baseURI);
    const scope = options?.scope ? new URL(options.scope, document.baseURI).href : new URL(".", url).href;
    if (url.origin !== location.origin)
      throw new DOMException("The script has another origin.", "SecurityError");
    if (!(await fetch(url, { method: "HEAD" })).ok) throw new TypeError(`Failed to register ${url}.`);
    note("blocked", `the service worker ${url}`);
    if (!registrations.has(scope)) registrations.set(scope, registrationFor(scope));
    return registrations.get(scope);
  };
  replaceMethod(owner, "register", (_, args) => inTurn("A service worker", register(...args)));
  replaceMethod(owner, "getRegistrations", () => answer([...registrations.values()]));
  replaceMethod(owner, "getRegistration", (_, [address = ""]) => {
    const { href } = new URL(address, document.baseURI);
    return answer([...registrations.values()].find(({ scope }) => href.startsWith(scope)));
  });
}

function installFiles() {
  afterMethod(StorageManager.prototype, "getDirectory", rememberStored);
  replaceMethod(StorageManager.prototype, "estimate", async () => ({ quota: QUOTA_BYTES, usage: 0 }));
  const files =
    "FileSystemHandle FileSystemDirectoryHandle FileSystemFileHandle FileSystemWritableFileStream";
  answerInTurn("Storage", `StorageManager ${files}`);
  const { close } = WritableStream.prototype;
  FileSystemWritableFileStream.prototype.close = function () {
    return inTurn("Storage", close.call(this));
  };
}

/** The stores that a worker has too. `scope` has the getter of `caches`. */
export function installStores(scope) {
  afterMethod(IDBFactory.prototype, "open", rememberStored);
  afterMethod(scope, "webkitRequestFileSystem", rememberStored);
  replaceMethod(IDBFactory.prototype, "databases", (_, __, native) => inTurn("IndexedDB", native()));
  onFirstRead(scope, "caches", () => {
    afterMethod(CacheStorage.prototype, "open", rememberStored);
    answerInTurn("A cache", "CacheStorage Cache");
  });
  const navigatorType = Object.getPrototypeOf(navigator);
  onFirstRead(navigatorType, "storage", installFiles);
  onFirstRead(navigatorType, "storageBuckets", () => {
    rememberStored();
    answerInTurn("Storage", "StorageBucketManager StorageBucket");
  });
}

export function installStorage(fresh) {
  installStores(globalThis);
  const areas = ["localStorage", "sessionStorage"];
  if (fresh) {
    const readers = areas.map((name) => Object.getOwnPropertyDescriptor(globalThis, name).get);
    stored.staleAreas = readers.map((read) => read.bind(globalThis));
    globalThis.name = "";
    if (history.state !== null) history.replaceState(null, "");
  }
  for (const name of areas) onFirstRead(globalThis, name, clearStaleStorage);
  afterSetter(Document.prototype, "cookie", rememberStored);
  afterSetter(History.prototype, "scrollRestoration", rememberStored);
  afterMethod(Navigation.prototype, "updateCurrentEntry", rememberStored);
  afterMethod(Navigation.prototype, "navigate", rememberStored);
  replaceMethod(Notification, "requestPermission", (_, [callback], native) => {
    rememberStored();
    const permission = inTurn("A permission", native());
    if (callback) permission.then(callback);
    return permission;
  });
  onFirstRead(globalThis, "cookieStore", () => {
    afterMethod(CookieStore.prototype, "set", rememberStored);
    answerInTurn("A cookie", "CookieStore");
  });
  onFirstRead(Navigator.prototype, "locks", installLocks);
  onFirstRead(Navigator.prototype, "serviceWorker", installServiceWorkers);
}
