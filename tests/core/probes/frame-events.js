const scroller = (parent) => add('<div style="overflow: auto; height: 20px"><p style="height: 200px"></p><input></div>', parent);
const fade = (options = 100) => add("<p>x</p>").animate({ opacity: [1, 0] }, options);

const SCROLLS = {
  scrollTop: (box) => Object.assign(box, { scrollTop: 5 }).scrollBy(0, 5),
  scrollTo: (box) => box.scrollTo(0, 30),
  scrollIntoView: (box) => box.lastChild.scrollIntoView({ block: "nearest" }),
  focus: (box) => box.lastChild.focus(),
  nothing: (box) => box.scrollTo(0, 0),
};
for (const [name, scroll] of Object.entries(SCROLLS)) {
  probe(`${name} is told before the next frame callback`, async () => {
    const box = scroller();
    const log = record(box, "scroll", ({ type, bubbles }) => [type, bubbles]);
    await frames();
    scroll(box);
    log.push("scrolled");
    await frame();
    log.push("frame");
    await frames();
    return log;
  });
}

probe("scrolling in a shadow tree", async () => {
  const root = add("<div></div>").attachShadow({ mode: "open" });
  const box = scroller(root.appendChild(document.createElement("div")));
  const log = record(box, "scroll scrollend");
  box.scrollTop = 9;
  await next(box, "scrollend");
  await frames();
  return log;
});

const CLOSINGS = {
  close: (dialog) => dialog.close("done"),
  form: (dialog) => dialog.querySelector("button").click(),
  removeAttribute: (dialog) => dialog.removeAttribute("open"),
};
for (const [name, close] of Object.entries(CLOSINGS)) {
  probe(`a dialog closed by ${name}`, async () => {
    await frames(9);
    const dialog = add("<dialog><form method=dialog><button value=yes></button></form></dialog>");
    const log = record(dialog, "close");
    dialog.show();
    close(dialog);
    log.push("closed");
    await frames();
    return [log, dialog.returnValue];
  });
}

probe("a popover's toggle", async () => {
  const popover = add("<div popover=manual></div>");
  popover.showPopover();
  return (await next(popover, "toggle")).newState;
});

probe("view transitions", async () => {
  await frames(15);
  const log = [];
  const start = (name, update) => {
    const transition = document.startViewTransition(() => update(log.push(`${name} updates`)));
    const ends = ["updateCallbackDone", "ready", "finished"].map((end) => outcome(() => transition[end]));
    log.push(`${name} started`);
    return Promise.all(ends);
  };
  const ends = await Promise.all([start("skipped", () => {}), start("whole", () => delay(20))]);
  return [log, ends, await start("failing", () => Promise.reject(new RangeError()))];
});

probe("ready", async () => {
  const animation = fade(9000);
  const log = [animation.pending, animation.startTime, animation.ready === animation.ready];
  log.push((await animation.ready) === animation, animation.pending, typeof animation.startTime);
  animation.pause();
  log.push(animation.pending);
  await animation.ready;
  return [...log, animation.pending, animation.startTime];
});

probe("ready of a style's animation", async () => {
  add("<style>@keyframes away { to { opacity: 0 } }</style>");
  const [animation] = add('<p style="animation: away 0.3s">x</p>').getAnimations();
  const log = record(animation, "finish");
  await animation.ready;
  await animation.finished;
  await frames();
  return log;
});

probe("ready of one that is cancelled", () => {
  const animation = fade();
  const { ready } = animation;
  animation.cancel();
  return outcome(() => ready);
});

probe("reverse", async () => {
  const animation = fade(9000);
  await until(() => animation.currentTime > 50);
  animation.reverse();
  await animation.finished;
  return [animation.currentTime, animation.playbackRate];
});

probe("updatePlaybackRate", async () => {
  const animation = fade(90000);
  animation.updatePlaybackRate(900);
  return (await animation.finished).playbackRate;
});

probe("startTime", async () => {
  const animation = fade(90000);
  animation.startTime = document.timeline.currentTime - 89900;
  return [Math.round(animation.currentTime), (await animation.finished).playState];
});

probe("an animation of nothing, or of an element outside the document", () => {
  const timer = new Animation(new KeyframeEffect(null, null, 100));
  timer.play();
  const loose = document.createElement("p").animate({ opacity: [1, 0] }, 100);
  return Promise.all([timer, loose].map(async (animation) => (await next(animation, "finish")).type));
});

probe("an animation that is finished before it is played", async () => {
  const animation = new Animation(new KeyframeEffect(add("<p>"), { opacity: [0, 1] }, 9000));
  // Chromium sends the event only if something listens by the time of the call.
  const finish = next(animation, "finish");
  animation.finish();
  return (await finish).type;
});

probe("full screen is on offer", () => [document.fullscreenEnabled, document.webkitFullscreenEnabled]);
