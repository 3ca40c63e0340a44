// Drawing in software is slow, and only the last picture of a step is seen. So calls to WebGL wait in a queue,
// and draws are dropped once a later frame has replaced them. Anything that could see them runs them first.

import { isOnScreen } from "./canvases.js";
import { noteDrawing, paceFrame, restartPacing } from "./pacing.js";
import { afterMethod, beforeMethod, guarded } from "./patch.js";
import { onCapture, onPaint } from "./phases.js";

const DRAWS = /^(draw(Arrays|Elements|RangeElements)|multiDraw|clear$|clearBuffer)/;
const INDEPENDENT = /^(create|isContextLost|getContextAttributes|get(Supported)?Extension)/;
const OBSERVES =
  /^(get|is|check|readPixels|copyTex|blit|fence|clientWait|make|loseContext|drawingBufferStorage)/;
const MAX_COPY_BYTES = 8 * 1024 * 1024;
const MAX_QUEUE = 50_000;
const UNCOPYABLE = Symbol();

// By context, and by each of its extensions.
const surfaces = new WeakMap();
const surfacesByCanvas = new WeakMap();
const waitingSurfaces = new Set();
const wrapped = new WeakSet();
let frameNumber = 0;
let stepNumber = 0;
let passThrough = false;

function copyArgument(value) {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return [...value];
  if ((ArrayBuffer.isView(value) || value instanceof ArrayBuffer) && value.slice) {
    return value.byteLength <= MAX_COPY_BYTES ? value.slice(0) : UNCOPYABLE;
  }
  return value[Symbol.toStringTag]?.startsWith("WebGL") ? value : UNCOPYABLE;
}

class Surface {
  queue = [];
  enabled = new Set();
  everEnabled = new Set();
  masked = new Set();
  onScreen = true;
  // Once draws have effects beyond the picture, none can be dropped.
  hasSideEffects = false;
  drawnInFrame = -1;
  renderedInStep = -1;

  constructor(gl) {
    this.gl = gl;
    this.preserves = gl.getContextAttributes().preserveDrawingBuffer;
    this.isOffscreen = gl.canvas instanceof OffscreenCanvas;
  }

  run() {
    const { queue } = this;
    this.queue = [];
    waitingSurfaces.delete(this);
    for (const [native, receiver, args, draws] of queue) {
      if (draws) this.renderedInStep = stepNumber;
      if (draws) noteDrawing(this);
      guarded(() => native.apply(receiver, args));
    }
  }

  /** Send on the calls that have left the queue. */
  flush() {
    passThrough = true;
    this.gl.flush();
    passThrough = false;
  }

  dropDraws() {
    if (this.hasSideEffects) return;
    this.queue = this.queue.filter(([, , , draws]) => !draws);
    this.run();
  }

  follow(name, args) {
    const { gl } = this;
    const [first, second] = args;
    if (name === "bindFramebuffer" && first !== gl.READ_FRAMEBUFFER) this.onScreen = !second;
    else if (name === "enable") for (const set of [this.enabled, this.everEnabled]) set.add(first);
    else if (name === "disable") this.enabled.delete(first);
    else if (name === "colorMask" || name === "depthMask")
      this.masked[args.every(Boolean) ? "delete" : "add"](name);
    else if (name.startsWith("begin")) this.hasSideEffects = true;
  }

  wipesAll(bits) {
    const { gl, enabled, everEnabled } = this;
    const needed = gl.COLOR_BUFFER_BIT | (everEnabled.has(gl.DEPTH_TEST) ? gl.DEPTH_BUFFER_BIT : 0);
    const limited =
      enabled.has(gl.SCISSOR_TEST) || enabled.has(gl.RASTERIZER_DISCARD) || this.masked.size > 0;
    return (bits & needed) === needed && !limited && !everEnabled.has(gl.STENCIL_TEST);
  }

  /** A browser starts each frame with an empty picture. It does so itself only for an element, once a step. */
  beforeDraw(name, [bits]) {
    const startsAfresh = this.drawnInFrame !== frameNumber && !this.preserves && isOnScreen(this.gl.canvas);
    const wipes = name === "clear" && this.wipesAll(bits);
    this.drawnInFrame = frameNumber;
    if (startsAfresh || wipes) this.dropDraws();
    const isStale = this.renderedInStep === stepNumber || this.queue.length || this.isOffscreen;
    if (startsAfresh && !wipes && isStale) this.wipe();
  }

  wipe() {
    const { gl } = this;
    this.run();
    passThrough = true;
    const settings = [
      ["clearColor", gl.COLOR_CLEAR_VALUE, [0, 0, 0, 0]],
      ["colorMask", gl.COLOR_WRITEMASK, [true, true, true, true]],
      ["clearDepth", gl.DEPTH_CLEAR_VALUE, [1]],
      ["depthMask", gl.DEPTH_WRITEMASK, [true]],
      ["clearStencil", gl.STENCIL_CLEAR_VALUE, [0]],
      ["stencilMask", gl.STENCIL_WRITEMASK, [0xff]],
    ];
    const before = settings.map(([, parameter]) => gl.getParameter(parameter));
    for (const [setter, , values] of settings) gl[setter](...values);
    gl.disable(gl.SCISSOR_TEST);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT);
    if (this.enabled.has(gl.SCISSOR_TEST)) gl.enable(gl.SCISSOR_TEST);
    for (const [index, [setter]] of settings.entries()) {
      gl[setter](...(before[index].length ? before[index] : [before[index]]));
    }
    passThrough = false;
    this.renderedInStep = -1;
  }

  call(native, receiver, args, { name, isDraw, observes }) {
    const draws = isDraw && this.onScreen;
    if (draws) this.beforeDraw(name, args);
    else this.follow(name, args);
    if (isDraw && !draws) noteDrawing(this);
    if (draws || waitingSurfaces.size) {
      const copies = observes ? [UNCOPYABLE] : args.map(copyArgument);
      // What cannot be copied may be another context's canvas.
      if (copies.includes(UNCOPYABLE) || this.queue.length > MAX_QUEUE) runWaitingDraws();
      else if (draws || this.queue.length) {
        this.queue.push([native, receiver, copies, draws]);
        waitingSurfaces.add(this);
        return undefined;
      }
    }
    if (draws || name === "blitFramebuffer") this.renderedInStep = stepNumber;
    return native.apply(receiver, args);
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

/** With `drawEveryTick`, nothing is dropped. That is there to compare against. */
function endWebglFrame(drawEveryTick) {
  if (drawEveryTick) runWaitingDraws();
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
  surfacesByCanvas.set(canvas, surfaces.get(gl));
  wrapCalls(Object.getPrototypeOf(gl));
  watchReaders();
}

export function installWebgl(drawEveryTick) {
  for (const { prototype } of CANVAS_TYPES) afterMethod(prototype, "getContext", watchContext);
  onPaint(() => endWebglFrame(drawEveryTick));
  onCapture(endWebglStep);
}
