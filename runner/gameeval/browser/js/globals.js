// Runs in the page's own world. Lists every name on the global object and on the places beside it.
(() => {
  const owners = {
    document,
    navigator,
    location,
    history,
    performance,
    screen,
    console,
    JSON,
    Math,
    Reflect,
  };
  for (
    let owner = globalThis, path = "window";
    owner;
    owner = Object.getPrototypeOf(owner), path += ".__proto__"
  ) {
    owners[path] = owner;
  }
  for (const type of [Object, Function, Array, String, Number, Date, Map, Promise, Node, Element, Document]) {
    owners[type.name] = type;
    owners[`${type.name}.prototype`] = type.prototype;
  }
  // Frames are listed on the window by number.
  const isName = (key) => typeof key === "symbol" || !/^\d+$/.test(key);
  const namesOf = ([path, owner]) =>
    `${path} ${Reflect.ownKeys(owner).filter(isName).map(String).join("\0")}`;
  return Object.entries(owners).map(namesOf).join("\n\0");
})();
