probe("the first animation frame", async () => {
  const before = performance.now();
  const stamp = await frame();
  const later = performance.now();
  // A plain page's first two frames can have one stamp.
  await frames();
  return [stamp > 0, later > before, (await frame()) > stamp];
});

probe("ids given as text", async () => {
  let calls = 0;
  clearTimeout(`${setTimeout(() => calls++)}`);
  cancelAnimationFrame(`${requestAnimationFrame(() => calls++)}`);
  await frames();
  return calls;
});

probe("an aborted task", async () => {
  const controller = new AbortController();
  let hasRun = false;
  const post = () => scheduler.postTask(() => (hasRun = true), { signal: controller.signal, delay: 10 });
  const posted = outcome(post);
  controller.abort();
  const results = [await posted, await outcome(post)];
  await delay(50);
  return [...results, hasRun];
});

probe("a task's result", async () => [
  await scheduler.postTask(() => 1),
  await outcome(() => scheduler.postTask(() => null.x)),
]);

for (const type of ["Event", "CustomEvent", "MouseEvent", "KeyboardEvent", "PointerEvent", "MessageEvent"]) {
  probe(`the stamp of a ${type} is the time at which it was made`, async () => {
    const event = new window[type]("x");
    const after = performance.now();
    await delay(100);
    return event.timeStamp <= after;
  });
}

probe("the stamp of a created event", async () => {
  const event = document.createEvent("Event");
  const after = performance.now();
  await delay(100);
  return event.timeStamp <= after;
});

probe("a port keeps messages until it is started", async () => {
  const { port1, port2 } = new MessageChannel();
  const log = record(port1, "message", ({ data }) => data);
  port2.postMessage(1);
  port2.postMessage(2);
  await delay(50);
  log.push("start");
  port1.start();
  await until(() => log.length === 3);
  return log;
});

probe("a closed port delivers nothing", async () => {
  const { port1, port2 } = new MessageChannel();
  const log = record(port1, "message");
  port1.start();
  port1.close();
  port2.postMessage(1);
  await delay(50);
  return log;
});

probe("a port goes with a message", async () => {
  const { port1, port2 } = new MessageChannel();
  postMessage("port", { targetOrigin: "*", transfer: [port2] });
  const { ports, source } = await next(window, "message");
  port1.postMessage("through");
  const { data } = await new Promise((resolve) => (ports[0].onmessage = resolve));
  return [ports.length, source === window, data];
});

probe("a VideoFrame has what WebGL has just drawn", () => {
  const gl = document.createElement("canvas").getContext("webgl2");
  gl.clearColor(1, 0, 0, 1);
  gl.clear(gl.COLOR_BUFFER_BIT);
  const picture = new VideoFrame(gl.canvas, { timestamp: 0 });
  const reader = document.createElement("canvas").getContext("2d");
  reader.drawImage(picture, 0, 0);
  picture.close();
  return [...reader.getImageData(0, 0, 1, 1).data];
});

probe("the document was last changed now", () => Math.abs(Date.parse(document.lastModified) - Date.now()) < 60_000);

probe("handlers that only markup can set", () => {
  const types = ["focusin", "focusout", "touchstart", "touchmove", "touchend", "touchcancel", "nonsense"];
  const markup = types.map((type) => `on${type}="this.title += event.type; return false"`).join(" ");
  const element = add(`<div ${markup}></div>`);
  const send = () => types.map((type) => element.dispatchEvent(new Event(type, { cancelable: true })));
  return frames().then(() => {
    const first = send();
    element.removeAttribute("onfocusin");
    return [first, send(), element.title];
  });
});
