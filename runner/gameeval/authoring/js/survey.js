// Lists the values in a game that an oracle could read, each with the expression that reads it.
(() => {
  const MAX_DEPTH = 3;
  const MAX_KEYS = 120;
  const MAX_VALUES_A_ROOT = 400;
  const MAX_VALUES = 8000;
  const MAX_JSON = 4000;
  const NAME = /^(?!\d)[\p{L}\d_$]+$/u;
  const LIBRARY =
    /^(\$|_|jQuery.*|Zepto|Phaser|PIXI|THREE|React.*|Vue|d3|Modernizr|Box2D|Howler|createjs|__.*)$/;
  const GAME_WORD =
    /score|lives|level|player|game|board|guess|answer|secret|won\b|over\b|click|key(code|down)/gi;
  const READER = /^(snapshot|get(State|Score|Lives|Level))$/;
  const SHOWN = /score|lives|level|points|moves|result|status|message/i;

  const sourceOf = (fn) => Function.prototype.toString.call(fn);
  const isNative = (fn) => sourceOf(fn).endsWith("[native code] }");
  const isObject = (value) => (typeof value === "object" && value !== null) || typeof value === "function";
  const attempt = (read) => {
    try {
      return read();
    } catch {
      return undefined;
    }
  };

  /** A list as JSON, if it is small and holds plain data alone. */
  function listAsJson(list) {
    let room = MAX_JSON / 2;
    const vet = (_, item) => {
      const isOdd = typeof item === "function" || item instanceof Node || Number.isNaN(item);
      if (isOdd || room-- < 0) throw new TypeError("not plain data");
      return item;
    };
    const text = attempt(() => JSON.stringify(list, vet));
    return text?.length <= MAX_JSON ? text : undefined;
  }

  function* members(owner) {
    for (const key of Object.keys(owner).slice(0, MAX_KEYS)) {
      const { value, get } = attempt(() => Object.getOwnPropertyDescriptor(owner, key)) ?? { get: true };
      if (!NAME.test(key) || get) continue;
      const isReader = typeof value === "function" && READER.test(key) && !value.length;
      yield isReader ? [`${key}()`, attempt(() => owner[key]())] : [key, value];
    }
  }

  function* walk(root, seen) {
    const queue = [[[], root]];
    for (const [path, value] of queue) {
      if (!isObject(value)) {
        const fits = typeof value === "string" ? value.length <= 200 : Number.isFinite(value);
        if (fits || typeof value === "boolean") yield [path, JSON.stringify(value)];
      } else if (!seen.has(value) && !(value instanceof Node)) {
        seen.add(value);
        if (Array.isArray(value)) {
          const json = listAsJson(value);
          yield json ? [path, json] : [[...path, "length"], `${value.length}`];
        } else if (path.length < MAX_DEPTH && !ArrayBuffer.isView(value)) {
          for (const [key, member] of members(value)) queue.push([[...path, key], member]);
        }
      }
    }
  }

  /** Each object that is the only one of its class. Those that hold the most come first. */
  function soleInstances(objects) {
    const byClass = new Map();
    for (const object of objects) {
      const type = attempt(
        () => Object.getOwnPropertyDescriptor(Object.getPrototypeOf(object), "constructor").value,
      );
      if (typeof type !== "function" || type === Object || type === Function || type === Array) continue;
      if (!attempt(() => !Object.hasOwn(object, "constructor") && Object.keys(object).length)) continue;
      byClass.set(type, byClass.has(type) ? null : object);
    }
    const size = (object) => Array.from(walk(object, new Set([globalThis]))).length;
    return Array.from(byClass)
      .filter(([type, object]) => object && type.name.length > 2 && NAME.test(type.name) && !isNative(type))
      .map(([type, object]) => [type.name, object, attempt(() => size(object)) ?? 0])
      .sort((a, b) => b[2] - a[2] || (a[0] < b[0] ? -1 : 1));
  }

  function* shownValues() {
    for (const element of document.querySelectorAll("body [id], body [class]")) {
      const name = [element.id, ...element.classList].find(
        (it) => SHOWN.test(it) && /^[a-z][\w-]*$/i.test(it),
      );
      const selector = name && `${name === element.id ? "#" : "."}${name}`;
      const text = element.textContent.trim();
      if (!selector || text.length > 60 || document.querySelector(selector) !== element) continue;
      if (element.children.length > 1) continue;
      const digits = /^\D{0,12}?(\d+)/.exec(text)?.[1];
      const isCount = digits && !/result|status|message/i.test(name);
      yield isCount
        ? ["number", selector, [], `${Number(digits)}`]
        : ["text", selector, [], JSON.stringify(text)];
    }
  }

  const modules = [];
  const scopes = [];

  return {
    moduleAddresses: () =>
      Array.from(document.querySelectorAll("script[type=module][src]"), ({ src }) => src),
    addModule: (path, namespace) => void modules.push([path, namespace]),
    addScopes: (...lists) => void scopes.push(...lists.flatMap((list) => Array.from(list))),

    /** The functions whose closures are most likely to hold a game's state. */
    likelyFunctions(functions, most, hostSource) {
      const likeness = (source) =>
        new Set(source.toLowerCase().match(GAME_WORD)).size + /\+\+|[+-]=/.test(source) / 2;
      return functions
        .filter((fn) => typeof fn === "function" && !isNative(fn))
        .map((fn) => [fn, sourceOf(fn)])
        .map(([fn, source]) => [fn, source, source.length > 20000 ? 0 : likeness(source)])
        .sort((a, b) => b[2] - a[2] || (a[1] < b[1] ? -1 : 1))
        .filter(([, source], index, all) => source !== all[index - 1]?.[1])
        .filter(([, source]) => !hostSource.includes(source))
        .slice(0, most)
        .map(([fn]) => fn);
    },

    /** Gives `[kind, root, path, json]` for each value, by the simplest way that there is to it. */
    values(lexicalNames, objects) {
      const globals = Object.entries(Object.getOwnPropertyDescriptors(globalThis))
        .filter(([, { enumerable, get }]) => enumerable && !get)
        .map(([name, { value }]) => [name, value])
        .concat(lexicalNames.map((name) => [name, attempt(() => new Function(`return ${name}`)())]));
      const seen = new Set([
        globalThis,
        ...globals.filter(([name]) => LIBRARY.test(name)).map(([, it]) => it),
      ]);
      const taken = new Set(globals.map(([name]) => name));
      const variables = scopes
        .filter(({ description }) => !/^(Global|Script|With)/.test(description))
        .flatMap(({ object }) => Object.entries(object))
        .filter(([name]) => name.length > 2 && !taken.has(name) && taken.add(name));
      const named = (roots) => roots.filter(([name]) => NAME.test(name) && !LIBRARY.test(name));
      const kinds = {
        global: named(globals),
        module: modules,
        instance_of: soleInstances(objects),
        closure: named(variables),
      };
      const found = Array.from(shownValues());
      for (const [kind, roots] of Object.entries(kinds)) {
        const before = found.length;
        for (const [name, root] of roots) {
          const until = Math.min(found.length + MAX_VALUES_A_ROOT, before + MAX_VALUES);
          attempt(() => {
            for (const [path, json] of walk(root, seen))
              if (found.push([kind, name, path, json]) >= until) break;
          });
        }
      }
      return found;
    },
  };
})();
