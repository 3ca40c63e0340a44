/** Run the engine's CommonJS modules as they are. `sources` has the text of each, by its path or package. */
export function loadEngine(sources) {
  const modules = new Map();
  const process = { env: { NODE_ENV: "production" }, nextTick: queueMicrotask };

  function load(path) {
    if (!modules.has(path)) {
      if (!(path in sources)) throw new Error(`The engine has no module ${path}.`);
      const module = { exports: {} };
      modules.set(path, module);
      const require = (name) => load(name.startsWith(".") ? resolve(name, path) : name);
      const run = new Function("module", "exports", "require", "process", sources[path]);
      run.call(module.exports, module, module.exports, require, process);
    }
    return modules.get(path).exports;
  }

  return {
    parser: load("parser/parser").default,
    AstBuilder: load("parser/astBuilder").AstBuilder,
    LevelEngine: load("engine").LevelEngine,
    util: load("util"),
  };
}

const resolve = (name, from) => new URL(name, `file:///${from}`).pathname.slice(1);
