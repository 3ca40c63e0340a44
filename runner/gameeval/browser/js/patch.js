// Every change below is to the isolated world's own copies of the built-ins. The page's world sees none of it.

/** Replace a method with `make(native)`. A method that this browser lacks is skipped. */
export function wrapMethod(owner, name, make) {
  if (typeof owner?.[name] === "function") owner[name] = make(owner[name]);
}

/** Call `then(receiver, args, result)` after each call of a method. */
export function afterMethod(owner, name, then) {
  wrapMethod(
    owner,
    name,
    (native) =>
      function (...args) {
        const result = Reflect.apply(native, this, args);
        then(this, args, result);
        return result;
      },
  );
}

/** Call `first(receiver, args)` before each call of a method. */
export function beforeMethod(owner, name, first) {
  wrapMethod(
    owner,
    name,
    (native) =>
      function (...args) {
        first(this, args);
        return Reflect.apply(native, this, args);
      },
  );
}

/** Call `then(receiver)` after each assignment to a property. */
export function afterSetter(owner, name, then) {
  const { set } = Object.getOwnPropertyDescriptor(owner, name);
  Object.defineProperty(owner, name, {
    set(value) {
      set.call(this, value);
      then(this);
    },
  });
}

/** Replace a getter with `read(receiver, native)`, where `native()` gives the real value. */
export function replaceGetter(owner, name, read) {
  const native = Object.getOwnPropertyDescriptor(owner, name)?.get;
  Object.defineProperty(owner, name, {
    configurable: true,
    get() {
      return read(this, () => native.call(this));
    },
  });
}

/** Call `then(instance)` for each new instance of a global class, before the game has it. */
export function afterConstructor(name, then) {
  const native = globalThis[name];
  if (!native) return;
  globalThis[name] = new Proxy(native, {
    construct(target, args, newTarget) {
      const instance = Reflect.construct(target, args, newTarget);
      then(instance);
      return instance;
    },
  });
  if (native.prototype.constructor === native) native.prototype.constructor = globalThis[name];
}

const lastingListeners = [];
// By element, and then by type: the listeners that hold its events.
const holders = new WeakMap();

function listenLastingly(target, ...listening) {
  lastingListeners.push([target, listening]);
  addEventListener.apply(target, listening);
}

/** Listen on the window, ahead of the game. Unlike a bare listener, this one outlasts `document.open`. */
export function listenToWindow(type, listener, options = true) {
  listenLastingly(globalThis, type, listener, options);
}

export function listenToWindowAgain() {
  for (const [target, listening] of lastingListeners) addEventListener.apply(target, listening);
}

/** Keep the browser's own events of these types from the game, which gets them from the clock instead. */
export function holdEvents(target, types, seen) {
  const hold = (event) => {
    if (!event.isTrusted) return;
    event.stopImmediatePropagation();
    seen?.(event);
  };
  for (const type of types) {
    if (target === globalThis) listenToWindow(type, hold);
    else addEventListener.call(target, type, hold, true);
    if (target.nodeType) holders.set(target, { ...holders.get(target), [type]: hold });
  }
}

/** A game may listen for its elements' loads at their root, so those that are held are held from there. */
export function holdLoadsFrom(root) {
  const hold = (event) => holders.get(event.target)?.[event.type]?.(event);
  if (root === document) {
    // An error passes the window first, and a load does not.
    listenToWindow("error", hold);
    listenLastingly(root, "load", hold, true);
  } else for (const type of ["load", "error"]) addEventListener.call(root, type, hold, true);
}

/** Call a function of the game's as the browser would: an exception is reported, and play goes on. */
export function guarded(callback, ...args) {
  try {
    callback.apply(globalThis, args);
  } catch (error) {
    reportError(error);
  }
}

/** Have `new` on a global class call `make(construct, args, type)`. `construct(args)` is the browser's own. */
export function wrapConstructor(name, make) {
  const native = globalThis[name];
  if (!native) return;
  globalThis[name] = new Proxy(native, {
    construct: (target, args, newTarget) =>
      make((given) => Reflect.construct(target, given, newTarget), args, newTarget),
  });
  native.prototype.constructor = globalThis[name];
}

/** Replace a setter with `write(receiver, value, native)`, where `native(value)` sets the real value. */
export function replaceSetter(owner, name, write) {
  const native = Object.getOwnPropertyDescriptor(owner, name).set;
  Object.defineProperty(owner, name, {
    set(value) {
      write(this, value, (given) => native.call(this, given));
    },
  });
}

/** Replace a method with `act(receiver, args, native)`, where `native(...args)` calls the real one. */
export function replaceMethod(owner, name, act) {
  wrapMethod(
    owner,
    name,
    (native) =>
      function (...args) {
        return act(this, args, (...given) => Reflect.apply(native, this, given));
      },
  );
}

/** An instance of a class that only the browser can construct, with `fields` in place of its members. */
export function standIn(type, fields, base = {}) {
  Object.defineProperties(base, Object.getOwnPropertyDescriptors(fields));
  return Object.setPrototypeOf(base, type.prototype);
}

/** A function that calls `act` the first time only. */
export function once(act) {
  let done = false;
  return () => {
    if (done) return;
    done = true;
    act();
  };
}

/** Call `prepare` when the game first reads this property. */
export function onFirstRead(owner, name, prepare) {
  if (!Object.hasOwn(owner, name)) return;
  const prepareOnce = once(prepare);
  replaceGetter(owner, name, (_, native) => {
    prepareOnce();
    return native();
  });
}
