// Script processors and audio worklets, asked for sound on the clock. A game that mixes its own sound learns
// from them how far a track has played. They are given silence, and what they make is thrown away.

import { audioClocks } from "./audio-clock.js";
import { constructProcessor, WorkletScope } from "./audio-worklet-scope.js";
import { schedule } from "./clock.js";
import { inTurn } from "./loads.js";
import { isServed } from "./modules.js";
import { note } from "./notes.js";
import { afterMethod, replaceGetter, replaceMethod, wrapConstructor } from "./patch.js";

const QUANTUM_FRAMES = 128;
// A sound card also asks for several at once.
const QUANTA_A_TURN = 4;
// For each processor's node: what it is connected to, how often it is asked for sound, and how.
const processors = new WeakMap();
const processorsFedBy = new WeakMap();
const workletContexts = new WeakMap();
const workletScopes = new WeakMap();
// The game's own MessageChannel, whose messages are on the clock.
let ClockedChannel;

function addProcessor(node, frames, process) {
  const seconds = frames / node.context.sampleRate;
  processors.set(node, { sources: new Set(), targets: new Set(), alarm: null, seconds, process });
}

function keepProcessing(node, hasEnded) {
  const processor = processors.get(node);
  const clock = audioClocks.get(node.context);
  processor.alarm ??= clock.at(clock.seconds + processor.seconds, () => {
    processor.alarm = null;
    for (const source of processor.sources) if (hasEnded(source)) processor.sources.delete(source);
    if (processor.sources.size + processor.targets.size === 0) return;
    if (processor.process(processor.sources.size > 0) !== false) keepProcessing(node, hasEnded);
  });
}

function watchConnections(hasEnded) {
  afterMethod(AudioNode.prototype, "connect", (node, [target]) => {
    processors.get(node)?.targets.add(target);
    if (processors.has(target)) {
      note("unclocked", "No sound is made, so a script processor or an audio worklet gets silence");
      processors.get(target).sources.add(node);
      processorsFedBy.set(node, [...(processorsFedBy.get(node) ?? []), target]);
    }
    for (const end of [node, target]) if (processors.has(end)) keepProcessing(end, hasEnded);
  });
  afterMethod(AudioNode.prototype, "disconnect", (node, [only]) => {
    const isCut = (target) => typeof only !== "object" || only === target;
    const targets = processors.get(node)?.targets ?? [];
    for (const target of targets) if (isCut(target)) targets.delete(target);
    for (const target of processorsFedBy.get(node)?.filter(isCut) ?? [])
      processors.get(target).sources.delete(node);
  });
}

function adoptScriptProcessor(context, [, inputs, outputs], node) {
  if (!audioClocks.has(context)) return;
  const buffer = (channels = 2) => context.createBuffer(channels || 1, node.bufferSize, context.sampleRate);
  const buffers = { inputBuffer: buffer(inputs), outputBuffer: buffer(outputs) };
  addProcessor(node, node.bufferSize, () => {
    const playbackTime = context.currentTime + buffers.outputBuffer.duration;
    dispatchEvent.call(node, new AudioProcessingEvent("audioprocess", { ...buffers, playbackTime }));
  });
}

function workletParam(context, { defaultValue = 0, minValue, maxValue }, value = defaultValue) {
  const { offset } = new ConstantSourceNode(context, { offset: value });
  const fields = Object.entries({ defaultValue, minValue, maxValue }).filter(
    ([, given]) => given !== undefined,
  );
  for (const [name, given] of fields) Object.defineProperty(offset, name, { value: given });
  return offset;
}

function workletNode(context, name, options = {}) {
  const type = workletScopes.get(context)?.processorType(name);
  if (!type) throw new DOMException(`The node name '${name}' is not defined.`, "InvalidStateError");
  const { numberOfInputs = 1, numberOfOutputs = 1, outputChannelCount, parameterData } = options;
  const { port1, port2 } = new ClockedChannel();
  const described = [...(type.parameterDescriptors ?? [])];
  const parameters = new Map(
    described.map((it) => [it.name, workletParam(context, it, parameterData?.[it.name])]),
  );
  // A splitter or a merger takes connections to as many ends as the game has asked for.
  const Kind = numberOfOutputs > 1 ? ChannelSplitterNode : numberOfInputs > 1 ? ChannelMergerNode : GainNode;
  const node = new Kind(context, { numberOfInputs, numberOfOutputs });
  Object.defineProperties(node, { port: { value: port1 }, parameters: { value: parameters } });
  node.onprocessorerror = null;
  addEventListener.call(node, "processorerror", (event) => node.onprocessorerror?.(event));

  const channels = (count) => Array.from({ length: count }, () => new Float32Array(QUANTUM_FRAMES));
  const ends = (length, count) => Array.from({ length }, (_, index) => channels(count(index)));
  const [unfed, fed] = [0, 2].map((count) => ends(numberOfInputs, () => count));
  const outputs = ends(numberOfOutputs, (index) => outputChannelCount?.[index] ?? 1);
  let processor = null;
  const attempt = (act) => {
    try {
      return act();
    } catch (error) {
      processor = null;
      dispatchEvent.call(node, new ErrorEvent("processorerror", { message: `${error}` }));
      return false;
    }
  };
  const given = { ...options, numberOfInputs, numberOfOutputs };
  const construct = () => {
    processor = constructProcessor(type, port2, given);
  };
  schedule(() => attempt(construct));
  addProcessor(node, QUANTUM_FRAMES * QUANTA_A_TURN, (isFed) => {
    const values = Object.fromEntries(
      [...parameters].map(([key, { value }]) => [key, Float32Array.of(value)]),
    );
    for (let quantum = 0; quantum < QUANTA_A_TURN; quantum++) {
      if (!processor || !attempt(() => processor.process(isFed ? fed : unfed, outputs, values) || isFed))
        return false;
    }
  });
  return node;
}

function installWorklets() {
  ClockedChannel = globalThis.MessageChannel;
  replaceGetter(BaseAudioContext.prototype, "audioWorklet", (context, native) => {
    if (audioClocks.has(context)) workletContexts.set(native(), context);
    return native();
  });
  replaceMethod(Worklet.prototype, "addModule", (worklet, args, native) => {
    const context = workletContexts.get(worklet);
    const address = new URL(args[0], document.baseURI).href;
    if (!context) {
      const fate = isServed(address) ? "has the browser's own chance and time" : "cannot be loaded";
      note("unclocked", `A worklet that paints, or renders sound offline, ${fate}`);
      return inTurn("A worklet", native(...args));
    }
    if (!workletScopes.has(context)) workletScopes.set(context, new WorkletScope(context));
    return workletScopes.get(context).addModule(address);
  });
  wrapConstructor("AudioWorkletNode", (construct, args, { prototype }) =>
    audioClocks.has(args[0]) ? Object.setPrototypeOf(workletNode(...args), prototype) : construct(args),
  );
}

/** `hasEnded(node)` tells whether a node is a source that has played to its end. */
export function installAudioProcessors(hasEnded) {
  watchConnections(hasEnded);
  afterMethod(BaseAudioContext.prototype, "createScriptProcessor", adoptScriptProcessor);
  installWorklets();
}
