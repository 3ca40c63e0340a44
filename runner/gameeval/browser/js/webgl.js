// Drawing in software is slow, and only the last picture of a step is seen. So calls to WebGL wait in a queue,
// and draws are dropped once later ones have replaced them. Anything that could see them runs them first.

import { isOnScreen } from "./canvases.js";
import { noteDrawing, paceFrame, restartPacing } from "./pacing.js";
import { afterMethod, beforeMethod, guarded } from "./patch.js";
import { onCapture, onPaint } from "./phases.js";
import { withoutDeadDraws } from "./webgl-pruning.js";
import { Samplers } from "./webgl-samplers.js";
import { Targets } from "./webgl-targets.js";

const DRAWS = /^(draw(Arrays|Elements|RangeElements)|multiDraw|clear$|clearBuffer)/;
const INDEPENDENT = /^(create|isContextLost|getContextAttributes|get(Supported)?Extension)/;
const OBSERVES =
  /^(get|is|check|readPixels|copyTex|blit|fence|clientWait|make|link|loseContext|drawingBufferStorage)/;
const MAX_COPY_BYTES = 8 * 1024 * 1024;
const MAX_QUEUE = 50_000;
// A game may take turns with several textures, and so replace each only every few frames.
const PATIENCE_FRAMES = 3;
const UNCOPYABLE = Symbol();

// By context, and by each of its extensions.
const surfaces = new WeakMap();
const surfacesByCanvas = new WeakMap();
const waitingSurfaces = new Set();
const wrapped = new WeakSet();
let frameNumber = 0;
let stepNumber = 0;
let passThrough = false;
// For comparison, in tests and benchmarks.
let keptDraws = "needed";

function copyArgument(value) {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return [...value];
  if ((ArrayBuffer.isView(value) || value instanceof ArrayBuffer) && value.slice) {
    return value.byteLength <= MAX_COPY_BYTES ? value.slice(0) : UNCOPYABLE;
  }
  return value[Symbol.toStringTag]?.startsWith("WebGL") ? value : UNCOPYABLE;
}

/** Run `work`, whose calls go straight to the context. */
function directly(work) {
  const before = passThrough;
  passThrough = true;
  try {
    return work();
  } finally {
    passThrough = before;
  }
}

class Surface {
  queue = [];
  // How many frames have had a draw, and whether this one has.
  drawnFrames = 0;
  hasDrawn = false;
  startedInFrame = -1;
  renderedInStep = -1;

  constructor(gl) {
    this.gl = gl;
    this.preserves = gl.getContextAttributes().preserveDrawingBuffer;
    this.isOffscreen = gl.canvas instanceof OffscreenCanvas;
    this.samplers = new Samplers(gl, directly);
    this.targets = new Targets(gl, this.samplers);
  }

  prune() {
    if (keptDraws !== "all" && !this.targets.isLost) this.queue = withoutDeadDraws(this.queue);
  }

  run() {
    this.prune();
    this.runFirst(this.queue.length);
  }

  runFirst(count) {
    const due = this.queue.splice(0, count);
    if (!this.queue.length) waitingSurfaces.delete(this);
    for (const { native, receiver, args, effect, isShown } of due) {
      if (isShown) this.renderedInStep = stepNumber;
      if (effect) noteDrawing(this);
      guarded(() => native.apply(receiver, args));
    }
  }

  /** Run what no later frame is likely to replace, so that the queue stays short. */
  endFrame() {
    if (!this.hasDrawn) return;
    this.hasDrawn = false;
    this.drawnFrames++;
    this.prune();
    const mayWait = ({ effect, frame }) => effect && frame >= this.drawnFrames - PATIENCE_FRAMES;
    const first = this.queue.findIndex(mayWait);
    this.runFirst(first < 0 ? this.queue.length : first);
  }

  /** Send on the calls that have left the queue. */
  flush() {
    directly(() => this.gl.flush());
  }

  add(native, receiver, args, effect = null, isShown = false) {
    this.queue.push({ native, receiver, args, effect, isShown, frame: this.drawnFrames });
    waitingSurfaces.add(this);
  }

  /** A browser starts each frame with an empty picture. It does so itself only for an element, once a step. */
  startFrame() {
    const startsAfresh = this.startedInFrame !== frameNumber && !this.preserves && isOnScreen(this.gl.canvas);
    this.startedInFrame = frameNumber;
    if (startsAfresh) this.add(directly, null, [() => this.wipeIfStale()], this.targets.ofNewFrame());
  }

  wipeIfStale() {
    if (this.renderedInStep !== stepNumber && !this.isOffscreen) return;
    const { gl } = this;
    const settings = [
      ["clearColor", gl.COLOR_CLEAR_VALUE, [0, 0, 0, 0]],
      ["colorMask", gl.COLOR_WRITEMASK, [true, true, true, true]],
      ["clearDepth", gl.DEPTH_CLEAR_VALUE, [1]],
      ["depthMask", gl.DEPTH_WRITEMASK, [true]],
      ["clearStencil", gl.STENCIL_CLEAR_VALUE, [0]],
      ["stencilMask", gl.STENCIL_WRITEMASK, [0xff]],
    ];
    const before = settings.map(([, parameter]) => gl.getParameter(parameter));
    const limits = [gl.SCISSOR_TEST, gl.RASTERIZER_DISCARD].filter((it) => it && gl.isEnabled(it));
    for (const [setter, , values] of settings) gl[setter](...values);
    const isTurnedOff = gl.DRAW_BUFFER0 && gl.getParameter(gl.DRAW_BUFFER0) === gl.NONE;
    for (const limit of limits) gl.disable(limit);
    if (isTurnedOff) gl.drawBuffers([gl.BACK]);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT);
    if (isTurnedOff) gl.drawBuffers([gl.NONE]);
    for (const limit of limits) gl.enable(limit);
    for (const [index, [setter]] of settings.entries()) {
      gl[setter](...(before[index].length ? before[index] : [before[index]]));
    }
    this.renderedInStep = -1;
  }

  /** The effect of a draw or a clear, after whatever must go before it in the queue. */
  prepareDraw(name, [first]) {
    this.hasDrawn = true;
    if (this.targets.isOnScreen) this.startFrame();
    if (name !== "clear") return this.targets.ofDraw(name.startsWith("clear") ? null : first | 0);
    const { effect, check } = this.targets.ofClear(first | 0);
    if (check) this.add(directly, null, [check]);
    return effect;
  }

  call(native, receiver, args, { name, isDraw, observes }) {
    let effect = isDraw ? this.prepareDraw(name, args) : null;
    if (name === "generateMipmap") effect = { reads: this.samplers.active() };
    const isShown = isDraw && this.targets.isOnScreen;
    if (keptDraws === "to textures" && !isShown) effect = null;
    const copies = (isDraw || waitingSurfaces.size) && (observes ? [UNCOPYABLE] : args.map(copyArgument));
    // What cannot be copied may be another context's canvas.
    if (copies && (copies.includes(UNCOPYABLE) || this.queue.length > MAX_QUEUE)) runWaitingDraws();
    else if (isDraw || this.queue.length) {
      if (!isDraw) this.follow(name, args);
      return this.add(native, receiver, copies, effect, isShown);
    }
    if (isShown || name === "blitFramebuffer") this.renderedInStep = stepNumber;
    const result = native.apply(receiver, args);
    if (!isDraw) this.follow(name, args);
    if (name === "getUniformLocation" && result) this.samplers.noteLocation(args[0], args[1], result);
    return result;
  }

  follow(name, args) {
    this.samplers.follow(name, args);
    this.targets.follow(name, args);
  }
}

function wrapCalls(prototype) {
  if (wrapped.has(prototype)) return;
  wrapped.add(prototype);
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    if (typeof value !== "function" || name === "constructor" || INDEPENDENT.test(name)) continue;
    const kind = { name, isDraw: DRAWS.test(name), observes: OBSERVES.test(name) };
    prototype[name] = function (...args) {
      const surface = !passThrough && surfaces.get(this);
      return surface ? surface.call(value, this, args, kind) : value.apply(this, args);
    };
  }
  afterMethod(prototype, "getExtension", (gl, _, extension) => {
    if (!extension || !surfaces.has(gl)) return;
    surfaces.set(extension, surfaces.get(gl));
    wrapCalls(Object.getPrototypeOf(extension));
  });
}

// A worker has only the second.
const CANVAS_TYPES = [HTMLCanvasElement, OffscreenCanvas].filter(Boolean);

function watchReaders() {
  if (wrapped.has(CANVAS_TYPES)) return;
  wrapped.add(CANVAS_TYPES);
  const show = (canvas) => surfacesByCanvas.get(canvas)?.run();
  const showSource = (_, [source]) => show(source);
  beforeMethod(globalThis, "createImageBitmap", showSource);
  if (VideoFrame) {
    const construct = (type, args, newTarget) => {
      show(args[0]);
      return Reflect.construct(type, args, newTarget);
    };
    globalThis.VideoFrame = new Proxy(VideoFrame, { construct });
  }
  for (const type of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
    for (const name of ["drawImage", "createPattern"]) beforeMethod(type?.prototype, name, showSource);
  }
  for (const { prototype } of CANVAS_TYPES) {
    for (const name of ["toDataURL", "captureStream", "convertToBlob", "transferToImageBitmap"]) {
      beforeMethod(prototype, name, show);
    }
    for (const side of ["width", "height"]) {
      const descriptor = Object.getOwnPropertyDescriptor(prototype, side);
      beforeMethod(descriptor, "set", show);
      Object.defineProperty(prototype, side, descriptor);
    }
  }
}

function runWaitingDraws() {
  for (const surface of waitingSurfaces) surface.run();
}

function endWebglFrame() {
  for (const surface of waitingSurfaces) surface[keptDraws === "all" ? "run" : "endFrame"]();
  paceFrame();
  frameNumber++;
}

/** Draw what the screenshot will show. */
function endWebglStep() {
  runWaitingDraws();
  restartPacing();
  frameNumber++;
  stepNumber++;
}

function watchContext(canvas, [kind], gl) {
  const isShown = !(canvas instanceof OffscreenCanvas) || isOnScreen(canvas);
  if (!gl || !`${kind}`.includes("webgl") || surfaces.has(gl) || !isShown) return;
  surfaces.set(gl, new Surface(gl));
  // What is followed of a context does not outlast its loss.
  addEventListener.call(canvas, "webglcontextlost", () => surfaces.get(gl).follow("loseContext", []));
  surfacesByCanvas.set(canvas, surfaces.get(gl));
  wrapCalls(Object.getPrototypeOf(gl));
  watchReaders();
}

export function installWebgl(kept) {
  for (const { prototype } of CANVAS_TYPES) afterMethod(prototype, "getContext", watchContext);
  keptDraws = kept;
  onPaint(endWebglFrame);
  onCapture(endWebglStep);
}
