// Follows a WebGL context's framebuffers, tests and masks, to tell what a draw writes and a clear erases.

import { EVERYWHERE } from "./webgl-pruning.js";

const [COLOUR_BIT, DEPTH_BIT, STENCIL_BIT] = [0x4000, 0x100, 0x400];
const ALL_BITS = COLOUR_BIT | DEPTH_BIT | STENCIL_BIT;
const FIRST_COLOUR = 0x8ce0;
const DEPTH_POINT = 0x8d00;
const STENCIL_POINT = 0x8d20;
const BOTH_POINTS = 0x821a;
const STORES = /^(texImage|texStorage|compressedTexImage|copyTexImage)/;
const MAX_LAYOUTS = 1000;

const bitOf = (point) => ({ [DEPTH_POINT]: DEPTH_BIT, [STENCIL_POINT]: STENCIL_BIT })[point] ?? COLOUR_BIT;

/** The area that a call gives by its corner and size, or null if WebGL refuses it. */
function areaOf(args) {
  const [x, y, width, height] = args.map((number) => number | 0);
  return width >= 0 && height >= 0 ? [x, y, x + width, y + height] : null;
}

const overlap = (one, other) => one.map((edge, at) => (at < 2 ? Math.max : Math.min)(edge, other[at]));

function screenTarget() {
  const target = { planes: new Map(), drawBuffers: [FIRST_COLOUR] };
  for (const point of [FIRST_COLOUR, DEPTH_POINT, STENCIL_POINT]) {
    target.planes.set(point, { owner: target, key: point, point, bit: bitOf(point) });
  }
  return target;
}

export class Targets {
  screen = screenTarget();
  #current = this.screen;
  #reading = this.screen;
  #framebuffers = new WeakMap();
  #deleted = new WeakSet();
  #enabled = new Set();
  // The bits of the planes that a clear would not wholly replace.
  #masked = 0;
  #scissor = null;
  #viewport = EVERYWHERE;
  #renderbuffer = null;
  // By attachment, a number that changes whenever its storage may have.
  #versions = new WeakMap();
  #lastVersion = 0;
  // By the layout of a framebuffer, whether a clear of it works.
  #clearable = new Map();
  // Set by a call whose effects are not followed here.
  isLost = false;

  constructor(gl, samplers) {
    this.gl = gl;
    this.samplers = samplers;
  }

  get isOnScreen() {
    return this.#current === this.screen;
  }

  follow(name, args) {
    const [first, second, third, fourth, fifth] = args;
    if (name === "bindFramebuffer") this.#bind(first, second);
    else if (name === "enable") this.#enabled.add(first | 0);
    else if (name === "disable") this.#enabled.delete(first | 0);
    else if (name === "scissor") this.#scissor = areaOf(args) ?? this.#scissor;
    else if (name === "viewport") this.#viewport = areaOf(args) ?? this.#viewport;
    else if (name.includes("Mask")) this.#mask(name, args);
    else if (name === "bindRenderbuffer") this.#renderbuffer = second;
    else if (name === "framebufferTexture2D") this.#attach(first, second, fourth, `${third} ${fifth}`);
    else if (name === "framebufferTextureLayer") this.#attach(first, second, third, `${fourth} ${fifth}`);
    else if (name === "framebufferRenderbuffer") this.#attach(first, second, fourth, "");
    else if (name.startsWith("drawBuffers")) this.#current.drawBuffers = this.#drawBuffers(first);
    else if (name.startsWith("renderbufferStorage")) this.#renew(this.#renderbuffer);
    else if (STORES.test(name)) for (const texture of this.samplers.active()) this.#renew(texture);
    else if (name.startsWith("delete")) this.#delete(first);
    else if (/^(begin|framebuffer|loseContext|polygonMode)/.test(name)) this.isLost = true;
  }

  /** The effect of a draw now. `mode` is its kind of shape, or null for a clearBuffer, which no test limits. */
  ofDraw(mode) {
    const { gl } = this;
    const isTested = mode !== null;
    const depth = !isTested || this.#enabled.has(gl.DEPTH_TEST) ? DEPTH_BIT : 0;
    const stencil = !isTested || this.#enabled.has(gl.STENCIL_TEST) ? STENCIL_BIT : 0;
    const writes = this.#planes(COLOUR_BIT | depth | stencil);
    // Points and lines may reach out of the viewport.
    const area = overlap(this.#area() ?? EVERYWHERE, mode >= gl.TRIANGLES ? this.#viewport : EVERYWHERE);
    return { writes, area, reads: this.samplers.readable() };
  }

  /** The effect of a clear now. It erases nothing until `check`, run in its turn, has found that it works. */
  ofClear(bits) {
    const [target, area, writes] = [this.#current, this.#area(), this.#planes(bits)];
    const layout = this.isOnScreen ? null : this.#layout();
    const works = layout === null || this.#clearable.get(layout);
    const isPlain = works && area && !(bits & ~ALL_BITS) && !this.#enabled.has(this.gl.RASTERIZER_DISCARD);
    const isErased = ({ point, bit }) =>
      !(bit & this.#masked) && (bit !== COLOUR_BIT || target.drawBuffers.includes(point));
    const colours = this.#planes(COLOUR_BIT).map(({ point }) => point);
    const effect = { writes, area: area ?? EVERYWHERE, erases: isPlain ? writes.filter(isErased) : [] };
    return { effect, check: works === undefined && (() => this.#check(layout, colours)) };
  }

  /** The effect of the browser's own clearing of the screen. */
  ofNewFrame() {
    const planes = [...this.screen.planes.values()];
    return { writes: planes, erases: planes, area: EVERYWHERE };
  }

  #planes(bits) {
    return [...this.#current.planes.values()].filter(({ bit }) => bit & bits);
  }

  /** Null if the scissor's box is the context's first, whose size is not known. */
  #area() {
    return this.#enabled.has(this.gl.SCISSOR_TEST) ? this.#scissor : EVERYWHERE;
  }

  #layout() {
    const describe = ({ owner, key, point }) => `${point} ${this.#versions.get(owner)} ${key}`;
    return `${this.#planes(ALL_BITS).map(describe)}`;
  }

  /** WebGL refuses to clear a framebuffer that is incomplete, or that holds integers. */
  #check(layout, colours) {
    const { gl } = this;
    const typeAt = (point) =>
      gl.getFramebufferAttachmentParameter(gl.FRAMEBUFFER, point, gl.FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE);
    const holdsIntegers = () =>
      colours.map(typeAt).some((type) => type === gl.INT || type === gl.UNSIGNED_INT);
    const isComplete = gl.checkFramebufferStatus(gl.FRAMEBUFFER) === gl.FRAMEBUFFER_COMPLETE;
    if (this.#clearable.size > MAX_LAYOUTS) this.#clearable.clear();
    this.#clearable.set(layout, isComplete && !(gl.DRAW_FRAMEBUFFER && holdsIntegers()));
  }

  #bind(kind, framebuffer) {
    const { gl } = this;
    if (framebuffer && (!(framebuffer instanceof WebGLFramebuffer) || this.#deleted.has(framebuffer))) return;
    if (framebuffer && !this.#framebuffers.has(framebuffer)) {
      this.#framebuffers.set(framebuffer, { planes: new Map(), drawBuffers: [FIRST_COLOUR] });
    }
    const target = framebuffer ? this.#framebuffers.get(framebuffer) : this.screen;
    if (kind === gl.FRAMEBUFFER || (kind && kind === gl.DRAW_FRAMEBUFFER)) this.#current = target;
    if (kind === gl.FRAMEBUFFER || (kind && kind === gl.READ_FRAMEBUFFER)) this.#reading = target;
  }

  #attach(kind, given, owner, place) {
    const target = kind === this.gl.READ_FRAMEBUFFER ? this.#reading : this.#current;
    const isValid = owner instanceof WebGLTexture || owner instanceof WebGLRenderbuffer;
    if (target === this.screen || (owner && (!isValid || this.#deleted.has(owner)))) return;
    if (owner && !this.#versions.has(owner)) this.#versions.set(owner, ++this.#lastVersion);
    for (const point of given === BOTH_POINTS ? [DEPTH_POINT, STENCIL_POINT] : [given]) {
      const bit = bitOf(point);
      if (owner) target.planes.set(point, { owner, key: `${bit} ${place}`, point, bit });
      else target.planes.delete(point);
    }
  }

  #renew(owner) {
    if (this.#versions.has(owner)) this.#versions.set(owner, ++this.#lastVersion);
  }

  #delete(gone) {
    if (!gone || typeof gone !== "object") return;
    this.#deleted.add(gone);
    if (this.#framebuffers.get(gone) === this.#current) this.#current = this.screen;
    if (this.#framebuffers.get(gone) === this.#reading) this.#reading = this.screen;
    for (const { planes } of [this.#current, this.#reading]) {
      for (const [point, { owner }] of planes) if (owner === gone) planes.delete(point);
    }
  }

  #mask(name, args) {
    const set = (bit, isWhole) => {
      this.#masked = isWhole ? this.#masked & ~bit : this.#masked | bit;
    };
    if (name === "colorMask") set(COLOUR_BIT, args.every(Boolean));
    else if (name === "depthMask") set(DEPTH_BIT, args[0]);
    else if (name === "stencilMask") set(STENCIL_BIT, (args[0] & 255) === 255);
    else if (name.startsWith("colorMask")) set(COLOUR_BIT, false);
    else if (args[0] !== this.gl.BACK) set(STENCIL_BIT, (args[1] & 255) === 255);
  }

  #drawBuffers(given) {
    const list = Array.from(given ?? []);
    if (this.isOnScreen) return list.length === 1 && list[0] === this.gl.BACK ? [FIRST_COLOUR] : [];
    return list.every((point, at) => !point || point === FIRST_COLOUR + at) ? list : [];
  }
}
