// Follows a WebGL context's programs and texture units, to tell which textures a draw can read.

const isSampler = (type) => (type >= 0x8b5d && type <= 0x8b64) || (type >= 0x8dc0 && type <= 0x8dd8);

/** A uniform's name without its last index, and that index. */
function splitName(name) {
  const [, base, index = 0] = /^(.*?)(?:\[(\d+)\])?$/s.exec(name);
  return [base, Number(index)];
}

export class Samplers {
  // For each unit, its texture by target.
  #units = [];
  #active = 0;
  #targets = new WeakMap();
  #deleted = new WeakSet();
  // By program, as last linked: whether that worked, and the units of its samplers by name. Null if in doubt.
  #programs = new WeakMap();
  #locations = new WeakMap();
  #current = null;

  /** `ask(work)` runs `work` on the context itself, past the queue. */
  constructor(gl, ask) {
    this.gl = gl;
    this.ask = ask;
    this.unitCount = ask(() => gl.getParameter(gl.MAX_COMBINED_TEXTURE_IMAGE_UNITS));
  }

  /** The textures of the active unit, which calls such as texImage2D work on. */
  active() {
    return [...(this.#units[this.#active]?.values() ?? [])];
  }

  /** The textures that a draw could read now. */
  readable() {
    const byName = this.#current?.samplers;
    const units = byName ? [...byName.values()].flat().map((unit) => this.#units[unit]) : this.#units;
    return units.flatMap((unit) => (unit ? [...unit.values()] : []));
  }

  /** A call that WebGL refuses changes nothing, so it must change nothing here. */
  follow(name, [first, second, offset, length]) {
    if (name === "activeTexture") {
      const unit = (first | 0) - this.gl.TEXTURE0;
      if (unit >= 0 && unit < this.unitCount) this.#active = unit;
    } else if (name === "bindTexture") this.#bind(first | 0, second);
    else if (name === "uniform1i") this.#point(first, [second]);
    else if (name === "uniform1iv") this.#point(first, second, offset, length);
    else if (name === "useProgram") this.#use(first);
    else if (name === "linkProgram" && first instanceof WebGLProgram) this.#forget(first);
    else if (name.startsWith("delete") && first && typeof first === "object") this.#deleted.add(first);
  }

  noteLocation(program, name, location) {
    this.#locations.set(location, [this.#described(program), ...splitName(`${name}`)]);
  }

  #bind(target, texture) {
    const isValid = texture instanceof WebGLTexture && !this.#deleted.has(texture);
    if (texture && (!isValid || (this.#targets.get(texture) ?? target) !== target)) return;
    const unit = this.#units[this.#active] ?? new Map();
    this.#units[this.#active] = unit;
    if (!texture) return void unit.delete(target);
    this.#targets.set(texture, target);
    unit.set(target, texture);
  }

  #point(location, list, offset = 0, length = 0) {
    const [program, name, index] = this.#locations.get(location) ?? [];
    const units = program?.samplers?.get(name);
    if (!units) return;
    const given = Array.from(list ?? [], (unit) => unit | 0).slice(
      offset,
      length ? offset + length : undefined,
    );
    const fits =
      program === this.#current &&
      index + given.length <= units.length &&
      (!length || given.length === length);
    if (fits && given.every((unit) => unit >= 0 && unit < this.unitCount)) {
      units.splice(index, given.length, ...given);
    } else program.samplers = null;
  }

  #use(program) {
    if (!program) this.#current = null;
    else if (program instanceof WebGLProgram && !this.#deleted.has(program)) {
      if (this.#described(program).isLinked) this.#current = this.#described(program);
    }
  }

  #forget(program) {
    if (this.#programs.get(program) === this.#current) this.#current = null;
    this.#programs.delete(program);
  }

  /** Linking empties the queue, so the context's answers are up to date. */
  #described(program) {
    if (this.#programs.has(program)) return this.#programs.get(program);
    const { gl } = this;
    const described = this.ask(() => {
      const samplers = new Map();
      for (let at = 0; at < gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS); at++) {
        const { name, type, size } = gl.getActiveUniform(program, at) ?? {};
        if (isSampler(type)) samplers.set(splitName(name)[0], Array(size).fill(0));
      }
      return { isLinked: gl.getProgramParameter(program, gl.LINK_STATUS), samplers };
    });
    this.#programs.set(program, described);
    return described;
  }
}
