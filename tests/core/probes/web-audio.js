const shared = new AudioContext();

function tone(seconds, context = shared) {
  const source = context.createBufferSource();
  source.buffer = context.createBuffer(1, context.sampleRate * seconds, context.sampleRate);
  source.connect(context.destination);
  return source;
}

/** The seconds from a source's start to its end are at least these. A busy machine may tell of it late. */
async function lastsAtLeast(seconds, source, ...args) {
  const began = source.context.currentTime;
  source.start(...args);
  await next(source, "ended");
  return source.context.currentTime - began > seconds - 0.03;
}

/** The value of a gain once `automate(gain, start)` has run for `seconds`, to two places. */
async function valueAfter(seconds, automate) {
  const source = Object.assign(tone(0.1), { loop: true });
  const node = shared.createGain();
  source.connect(node).connect(shared.destination);
  source.start();
  const start = shared.currentTime;
  await automate(node.gain, start);
  await until(() => shared.currentTime > start + seconds);
  return node.gain.value.toFixed(2);
}

probe("states and their events", async () => {
  const context = new AudioContext();
  const log = record(context, "statechange", () => context.state);
  await until(() => log.length);
  for (const method of ["suspend", "resume", "close"]) {
    const changed = next(context, "statechange");
    await context[method]();
    log.push(`${method} leaves it ${context.state}`);
    await changed;
  }
  return [log, await Promise.all(["resume", "suspend", "close"].map((name) => outcome(() => context[name]())))];
});

probe("time and sources stop while suspended", async () => {
  const context = new AudioContext();
  await until(() => context.currentTime > 0);
  await context.suspend();
  const source = tone(0.1, context);
  const log = record(source, "ended");
  source.start();
  await delay(200);
  const stopped = context.currentTime;
  await delay(300);
  log.push(context.currentTime === stopped);
  context.resume();
  await next(source, "ended");
  return [log, context.currentTime > stopped];
});

probe("the output's timestamp moves", async () => {
  await until(() => shared.getOutputTimestamp().contextTime > 0.2);
  const { contextTime, performanceTime } = shared.getOutputTimestamp();
  return [contextTime <= shared.currentTime, performanceTime > 0, shared.baseLatency > 0];
});

probe("a source lasts as long as its buffer", () => lastsAtLeast(0.3, tone(0.3)));
probe("a late start", () => lastsAtLeast(0.4, tone(0.1), shared.currentTime + 0.35));
probe("an offset", () => lastsAtLeast(0.2, tone(60), 0, 59.8));
probe("a length", () => lastsAtLeast(0.2, tone(60), 0, 0, 0.2));
probe("a length ends a loop", () => lastsAtLeast(0.3, Object.assign(tone(0.1), { loop: true }), 0, 0, 0.3));

probe("a rate raised after the start", async () => {
  const source = tone(20);
  source.start();
  await delay(100);
  source.playbackRate.value = 10;
  source.detune.value = 2400;
  return (await next(source, "ended")).type;
});

probe("a rate that ramps up", () => {
  const source = tone(20);
  source.playbackRate.setValueAtTime(1, shared.currentTime).linearRampToValueAtTime(80, shared.currentTime + 1);
  return lastsAtLeast(0.5, source);
});

probe("loop changed after the start", async () => {
  const source = tone(0.3);
  const log = record(source, "ended");
  source.start();
  source.loop = true;
  await delay(800);
  log.push("still looping");
  source.loop = false;
  await next(source, "ended");
  return log;
});

probe("the last stop counts", () => {
  const source = shared.createOscillator();
  source.connect(shared.destination);
  const lasting = lastsAtLeast(1, source);
  source.stop(shared.currentTime + 0.7);
  source.stop(shared.currentTime + 1);
  return lasting;
});

probe("calls that are refused", () => {
  const started = tone(0.1);
  started.start();
  const { gain } = shared.createGain();
  const calls = [
    () => started.start(),
    () => tone(0.1).stop(),
    () => tone(0.1).start(-1),
    () => tone(0.1).start(NaN),
    () => gain.exponentialRampToValueAtTime(0, 1),
    () => gain.setValueAtTime(1, -1),
    () => (gain.value = NaN),
  ];
  return Promise.all(calls.map(outcome));
});

probe("a value that is set", () => {
  const { gain } = new GainNode(shared, { gain: 0.3 });
  const values = [gain.value];
  gain.value = 0.7;
  const { pan } = shared.createStereoPanner();
  pan.value = 5;
  return [...values, gain.value, pan.value];
});

probe("a step", () => valueAfter(0.3, (gain, start) => gain.setValueAtTime(0.25, start + 0.1)));
probe("a step to come", () => valueAfter(0.1, (gain, start) => gain.setValueAtTime(0.25, start + 99)));
probe("a ramp's end", () => valueAfter(0.4, (gain, start) => gain.linearRampToValueAtTime(3, start + 0.2)));
probe("a target", () => valueAfter(0.6, (gain, start) => gain.setTargetAtTime(0.5, start, 0.02)));
probe("a curve", () => valueAfter(0.6, (gain, start) => gain.setValueCurveAtTime([0, 4, 2], start, 0.2)));

for (const ramp of ["linearRampToValueAtTime", "exponentialRampToValueAtTime"]) {
  probe(`${ramp}, held half way`, () =>
    valueAfter(1.3, (gain, start) => {
      gain.setValueAtTime(1, start + 0.5)[ramp](9, start + 1.5);
      gain.cancelAndHoldAtTime(start + 1);
    }),
  );
}

probe("a step that is cancelled", () =>
  valueAfter(0.8, (gain, start) => gain.setValueAtTime(5, start + 0.6).cancelScheduledValues(start + 0.5)),
);

probe("decoding", async () => {
  const log = [];
  const bytes = await (await fetch("long.wav")).arrayBuffer();
  const buffer = await shared.decodeAudioData(bytes, () => log.push("callback"));
  log.push(Math.round(buffer.duration), bytes.byteLength);
  log.push(await outcome(() => shared.decodeAudioData(new ArrayBuffer(9), null, ({ name }) => log.push(name))));
  return log;
});

async function workletNode(name, members, options) {
  const source = `registerProcessor("${name}", class extends AudioWorkletProcessor { ${members} })`;
  await shared.audioWorklet.addModule(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
  return new AudioWorkletNode(shared, name, options);
}

const answer = (node) => new Promise((resolve) => (node.port.onmessage = ({ data }) => resolve(data)));

probe("a worklet answers", async () => {
  const members = `constructor({ processorOptions }) {
    super(); this.port.onmessage = ({ data }) => this.port.postMessage([data, processorOptions, typeof window]) }`;
  const node = await workletNode("echo", members, { processorOptions: { a: 1 } });
  node.port.postMessage("hello");
  return [await answer(node), node instanceof AudioWorkletNode];
});

probe("a worklet is asked for sound", async () => {
  const members = `static parameterDescriptors = [{ name: "level", defaultValue: 3 }];
    process(inputs, [output], { level }) {
      this.port.postMessage([inputs, output.length, output[0].length, level[0], currentTime > 0]);
    }`;
  await until(() => shared.currentTime > 0);
  const node = await workletNode("mixer", members, { outputChannelCount: [2] });
  node.connect(shared.destination);
  return [await answer(node), node.parameters.get("level").value];
});

probe("a worklet counts what it is fed", async () => {
  const members = `frames = 0; process([input]) {
    this.frames += input[0]?.length ?? 0; if (this.frames === 1280) this.port.postMessage(this.frames); return true }`;
  const node = await workletNode("counter", members);
  const source = Object.assign(tone(0.1), { loop: true });
  source.connect(node);
  source.start();
  return answer(node);
});

for (const [name, file] of Object.entries({ plain: "worklet.js", importing: "importing-worklet.js" })) {
  probe(`the worklet ${file}`, async () => {
    await shared.audioWorklet.addModule(file);
    const node = new AudioWorkletNode(shared, name);
    node.connect(shared.destination);
    return answer(node);
  });
}

probe("a worklet of an offline context really renders", async () => {
  const context = new OfflineAudioContext(1, 256, 8000);
  await context.audioWorklet.addModule("worklet.js");
  new AudioWorkletNode(context, "plain").connect(context.destination);
  return (await context.startRendering()).getChannelData(0)[9];
});

probe("a worklet that fails", async () => {
  const node = await workletNode("broken", "constructor() { super(); throw new Error() }");
  const { message } = await new Promise((resolve) => (node.onprocessorerror = resolve));
  const calls = [() => shared.audioWorklet.addModule("absent.js"), () => new AudioWorkletNode(shared, "absent")];
  return [typeof message, await Promise.all(calls.map(outcome))];
});

probe("a script processor is asked for sound", async () => {
  const node = shared.createScriptProcessor(2048, 0, 2);
  node.connect(shared.destination);
  const { outputBuffer } = await new Promise((resolve) => (node.onaudioprocess = resolve));
  await next(node, "audioprocess");
  node.disconnect();
  return [outputBuffer.length, outputBuffer.numberOfChannels];
});

probe("an offline context really renders", async () => {
  const context = new OfflineAudioContext(1, 256, 8000);
  const source = context.createConstantSource();
  source.offset.setValueAtTime(0.5, 0);
  source.connect(context.destination);
  source.start();
  return (await context.startRendering()).getChannelData(0)[200];
});
