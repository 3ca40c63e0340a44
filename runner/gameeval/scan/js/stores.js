import { attempt } from "./intrinsics.js";
import { quote } from "./text.js";

const MAX_RECORDS = 1000;
const MODULE_PATIENCE_MS = 2000;

/** What the page keeps in the browser, as `[surface, path, value]`. */
export function readStores() {
  const found = [
    ["url", "location.href", location.href.replace(location.origin, "")],
    ["url", "history.state", attempt(() => history.state)],
    ["title", "document.title", document.title],
    ["window-name", "window.name", window.name],
  ];
  // A sandboxed frame has no storage, and throws.
  for (const name of ["localStorage", "sessionStorage"]) {
    const store = attempt(() => window[name]);
    for (let index = 0; index < (store?.length ?? 0); index++) {
      const key = store.key(index);
      found.push(["storage", `${name}.getItem(${quote(key)})`, store.getItem(key)]);
    }
  }
  for (const cookie of attempt(() => document.cookie.split("; ").filter(Boolean)) ?? []) {
    const start = cookie.slice(0, cookie.indexOf("=") + 1);
    const path = `document.cookie.split("; ").find(c => c.startsWith(${quote(start)}))`;
    found.push(["cookie", path, cookie.slice(start.length)]);
  }
  return found;
}

const answer = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** These readers wait, so they run on the page's built-ins. This and `yield` need none of them. */
function* each(list) {
  for (let index = 0; index < (list?.length ?? 0); index++) yield list[index];
}

const local = (address) => quote(address.replace(location.origin, ""));

async function* readDatabases() {
  for (const { name } of each(await attempt(() => indexedDB.databases().catch(() => null)))) {
    const database = await answer(indexedDB.open(name));
    for (const store of each(database.objectStoreNames)) {
      const open = `indexedDB.open(${quote(name)}).onsuccess = e => e.target.result.transaction(${quote(store)})`;
      const read = `.objectStore(${quote(store)}).getAll().onsuccess = e => r(e.target.result)`;
      const records = await answer(database.transaction(store).objectStore(store).getAll(null, MAX_RECORDS));
      yield ["indexeddb", `(await new Promise(r => ${open}${read}))`, records];
    }
    database.close();
  }
}

async function* readCaches() {
  for (const name of each(await attempt(() => caches.keys().catch(() => null)))) {
    const cache = await caches.open(name);
    for (const request of each((await cache.keys()).slice(0, 50))) {
      const path = `(await (await caches.match(${local(request.url)})).text())`;
      yield ["storage", path, await (await cache.match(request)).text()];
    }
  }
}

/** Importing a module that has already run gives its exports and does not run it again. */
async function* readModules(addresses) {
  for (const address of each(addresses)) {
    const exported = await new Promise((resolve) => {
      import(address).then(resolve, () => resolve(null));
      // One that is still waiting at its top level has no exports yet.
      setTimeout(resolve, MODULE_PATIENCE_MS);
    });
    if (exported) yield ["module", `(await import(${local(address)}))`, exported];
  }
}

/** As `readStores`, for what takes time to read. */
export async function readSlowStores(modules) {
  const found = [];
  for (const reader of each([readModules(modules), readDatabases(), readCaches()])) {
    for await (const entry of reader) found[found.length] = entry;
  }
  return found;
}
