const PROGRESS = "loadstart progress load error abort timeout loadend";
const DOT = "data:image/gif;base64,R0lGODlhAQABAIAAAP8AAAAAACwAAAAAAQABAAACAkQBADs=";

function request(address, prepare = () => {}) {
  const sent = new XMLHttpRequest();
  // How much of the text is there before the end is up to the browser.
  const body = () => (sent.readyState === sent.LOADING ? "" : `${sent.response}`);
  const describe = ({ type, loaded }) => [type, sent.readyState, sent.status, loaded, body()].join();
  const log = record(sent, `readystatechange ${PROGRESS}`, describe);
  sent.open("GET", address);
  prepare(sent, log);
  sent.send();
  return [sent, log];
}

async function ended([sent, log]) {
  await next(sent, "loadend");
  return [log, sent.readyState];
}

probe("a request's states", () => ended(request("a.json")));
probe("a request for bytes", () => ended(request("a.json", (sent) => (sent.responseType = "arraybuffer"))));
probe("a request for a missing file", () => ended(request("absent.json")));
probe("a request that fails", () => ended(request("blob:http://game.localhost/absent")));

probe("a request aborted at once", async () => {
  const [sent, log] = request("a.json");
  sent.abort();
  await delay(200);
  return [log, sent.readyState];
});

probe("a request aborted at its headers", async () => {
  const abortAtHeaders = (sent) => (sent.onreadystatechange = () => sent.readyState === 2 && sent.abort());
  const [log] = await ended(request("a.json", abortAtHeaders));
  return log;
});

probe("a request sent again from its load", async () => {
  const [sent, log] = request("a.json");
  const again = () => {
    sent.open("GET", "a.json?again");
    sent.send();
  };
  sent.addEventListener("load", again, { once: true });
  await until(() => log.filter((line) => line.startsWith("loadend")).length === 2);
  return log.map((line) => line.split(",").slice(0, 2).join());
});

probe("a request opened again", () => {
  const [sent, log] = request("absent.json");
  sent.open("GET", "a.json");
  sent.send();
  return ended([sent, log]);
});

probe("a synchronous request", () => {
  const sent = new XMLHttpRequest();
  const log = record(sent, `readystatechange ${PROGRESS}`);
  sent.open("GET", "a.json", false);
  sent.send();
  return [log, sent.responseText, sent.constructor === XMLHttpRequest];
});

probe("a reader's states", async () => {
  const reader = new FileReader();
  const log = record(reader, PROGRESS, ({ type }) => [type, reader.readyState, type === "progress" || reader.result]);
  reader.readAsText(new Blob(["abc"]));
  log.push(await outcome(() => reader.readAsText(new Blob([]))));
  return ended([reader, log]);
});

probe("a reader aborted", async () => {
  const reader = new FileReader();
  const log = record(reader, PROGRESS);
  reader.readAsText(new Blob(["abc"]));
  reader.abort();
  await delay(100);
  return [log, reader.readyState, reader.result];
});

for (const address of ["a.png", DOT, "absent.png"]) {
  probe(`complete, for ${address}`, async () => {
    const image = Object.assign(new Image(), { src: address });
    const log = [image.complete, image.width];
    log.push((await Promise.race([next(image, "load"), next(image, "error")])).type, image.complete);
    const again = Object.assign(new Image(), { src: address });
    return [...log, again.complete, again.width, new Image().complete];
  });
}

probe("an image whose source changes loads once", async () => {
  const image = new Image();
  const log = record(image, "load error");
  image.src = "absent.png?first";
  image.src = "a.png?second";
  await image.decode();
  await until(() => log.length);
  await delay(100);
  return [log, image.naturalWidth];
});

probe("images that are cloned, parsed or inserted", () => {
  const box = Object.assign(document.createElement("div"), { innerHTML: "<img src=a.png?parsed>" });
  const copy = Object.assign(new Image(), { src: "a.png?cloned" }).cloneNode();
  const images = [box.firstChild, copy, add("<img src=a.png?inserted>")];
  return Promise.all(images.map(async (image) => [image.complete, (await next(image, "load")).type]));
});

probe("an image from a template", async () => {
  const template = Object.assign(document.createElement("template"), { innerHTML: "<img src=a.png?template>" });
  const image = document.body.appendChild(template.content.firstChild.cloneNode());
  return (await next(image, "load")).type;
});

probe("a loaded image that moves does not load again", async () => {
  const image = Object.assign(new Image(), { src: "a.png?moved" });
  await next(image, "load");
  const log = record(image, "load error");
  document.body.append(image);
  await delay(100);
  return [log, image.complete];
});

probe("toBlob", async () => {
  const encode = (width, type) =>
    new Promise((resolve) => Object.assign(document.createElement("canvas"), { width }).toBlob(resolve, type));
  return [await encode(0), (await encode(9)).type, (await encode(9, "image/jpeg")).type];
});

probe("caches", async () => {
  const cache = await caches.open("levels");
  await cache.add("a.json");
  await cache.put("made", new Response("text"));
  const found = await (await caches.match("made")).text();
  return [found, (await cache.keys()).length, await caches.keys(), await caches.delete("levels")];
});

probe("a service worker that is missing", () => outcome(() => navigator.serviceWorker.register("absent.js")));

probe("locks are granted in order", async () => {
  const log = [];
  const hold = (name) =>
    navigator.locks.request("save", async () => {
      log.push(`${name} has it`);
      await delay(50);
      return name;
    });
  return [await Promise.all([hold("first"), hold("second")]), log];
});

probe("private files", async () => {
  const file = await (await navigator.storage.getDirectory()).getFileHandle("save", { create: true });
  const writer = await file.createWritable();
  await writer.write("abc");
  await writer.close();
  return [await (await file.getFile()).text(), (await navigator.storage.estimate()).quota > 0];
});

probe("cookies and permissions", async () => {
  await cookieStore.set("level", "3");
  return [(await cookieStore.get("level")).value, (await navigator.permissions.query({ name: "midi" })).state];
});

probe("no cookie of the host's can be read", async () => {
  const names = (await cookieStore.getAll()).map(({ name }) => name);
  return /token/.test([document.cookie, ...names]);
});

probe("a request's progress and headers", async () => {
  const sent = new XMLHttpRequest();
  const log = record(sent, "loadstart load loadend", ({ type, loaded, total }) => [type, loaded, total]);
  sent.open("GET", "a.json");
  sent.responseType = "json";
  sent.send();
  await next(sent, "loadend");
  return [log, sent.response, sent.responseURL, sent.getResponseHeader("content-length")];
});

probe("an image in a picture", async () => {
  const image = add("<picture><source srcset=a.png?source><img></picture>").lastChild;
  return [(await next(image, "load")).type, image.width];
});

probe("an image whose source is removed or empty", async () => {
  const [removed, empty] = ["a.png?removed", ""].map((src) => Object.assign(new Image(), { src }));
  const log = record(removed, "load error");
  removed.removeAttribute("src");
  return [removed.complete, empty.complete, (await next(empty, "error")).type, await outcome(() => removed.decode()), log];
});

probe("an image given the same source loads again", async () => {
  const image = Object.assign(new Image(), { src: "a.png?same" });
  await next(image, "load");
  image.src = "a.png?same";
  return [image.complete, (await next(image, "load")).type];
});

probe("an image is decoded after its load", async () => {
  const image = Object.assign(new Image(), { src: "a.png?decoded" });
  await image.decode();
  return [image.complete, image.width];
});

probe("a preloaded file", () => {
  const links = ["a.png?preload", "absent.png?preload"].map((href) => add(`<link rel=preload as=image href=${href}>`));
  return Promise.all(links.map(async (link) => (await Promise.race([next(link, "load"), next(link, "error")])).type));
});

probe("a preloaded style sheet that is then applied", async () => {
  const link = add("<link rel=preload as=style href=a.css>");
  await next(link, "load");
  link.rel = "stylesheet";
  await next(link, "load");
  return link.sheet.cssRules.length;
});
