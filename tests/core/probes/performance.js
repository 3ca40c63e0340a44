probe("a mark is made now", async () => {
  await delay(200);
  const before = performance.now();
  const marks = [performance.mark("now", { detail: { a: 1 } }), new PerformanceMark("loose")];
  const after = performance.now();
  return marks.map((mark) => [mark.startTime >= before - 1 && mark.startTime <= after + 1, mark.detail]);
});

probe("a measure ends now", async () => {
  performance.mark("from");
  await delay(200);
  const before = performance.now();
  const measures = [["a", "from"], ["b"], ["c", { start: "from" }], ["d", "navigationStart"], ["e", {}]].map(
    (args) => performance.measure(...args),
  );
  const after = performance.now();
  return measures.map(({ startTime, duration }) => startTime + duration >= before - 1 && startTime + duration <= after + 1);
});

probe("given times", () => {
  performance.mark("ten", { startTime: 10 });
  performance.mark("thirty", { startTime: 30 });
  return [["ten", "thirty"], [undefined, "ten"], [{ start: 4, duration: 2 }], [{ end: "thirty", duration: 5, detail: 7 }]]
    .map((args) => performance.measure("given", ...args))
    .map(({ startTime, duration, detail }) => [startTime, duration, detail]);
});

probe("bad arguments", () =>
  Promise.all(
    [["absent"], [{ duration: 1 }], [{ start: 1, end: 2, duration: 1 }], [{ start: 1 }, "ten"], [{ start: -1 }]].map(
      (args) => outcome(() => performance.measure("bad", ...args)),
    ),
  ),
);

probe("entries are listed and cleared", () => {
  performance.mark("listed");
  const counts = [performance.getEntriesByName("listed", "mark").length];
  performance.clearMarks("listed");
  return [...counts, performance.getEntriesByName("listed").length, performance.getEntriesByType("navigation")[0].type];
});

probe("an observer hears of entries together, and later", async () => {
  const log = [];
  performance.mark("seen early", { startTime: 0 });
  await new Promise((resolve) => {
    const observer = new PerformanceObserver(function (list, given) {
      const names = list.getEntries().map(({ name }) => name);
      log.push(names.filter((name) => name.startsWith("seen")), this === observer, given === observer);
      resolve(observer.disconnect());
    });
    observer.observe({ type: "mark", buffered: true });
    performance.mark("seen late");
    performance.measure("seen never");
    log.push("made");
  });
  return log;
});

probe("takeRecords", () => {
  const observer = new PerformanceObserver(() => {});
  observer.observe({ entryTypes: ["measure"] });
  performance.measure("taken");
  const counts = [observer.takeRecords().length, observer.takeRecords().length];
  observer.disconnect();
  return counts;
});

probe("the load's moments are in order", () => {
  const { navigationStart, responseEnd, domLoading } = performance.timing;
  return [navigationStart <= responseEnd, navigationStart <= domLoading, domLoading <= Date.now() + 1];
});
