// JSON for what the oracle gives. Unlike JSON.stringify it never passes off NaN as null, and it has limits.

class Unserializable extends Error {
  path = "";
}

const quote = JSON.stringify;
const isArray = Array.isArray;
const ownKeys = Object.keys;

/** `value` as JSON. Maps become objects, and sets and typed arrays lists. Throws with the path at fault. */
export function serialize(value, { maxBytes, maxDepth }) {
  const ancestors = [];
  let size = 0;

  function spend(bytes) {
    size += bytes;
    if (size > maxBytes) throw new Unserializable(`is over the limit of ${maxBytes} bytes`);
  }

  function child(item, key) {
    try {
      return write(item);
    } catch (error) {
      if (error instanceof Unserializable)
        error.path = (typeof key === "number" ? `[${key}]` : `.${key}`) + error.path;
      throw error;
    }
  }

  function writeList(items) {
    spend(items.length);
    let text = "";
    for (let index = 0; index < items.length; index++)
      text += `${index ? "," : ""}${child(items[index], index)}`;
    return `[${text}]`;
  }

  function writeFields(keys, read) {
    let text = "";
    for (const key of keys) {
      const field = read(key);
      if (field === undefined || typeof field === "function") continue;
      text += `${text ? "," : ""}${write(`${key}`)}:${child(field, `${key}`)}`;
    }
    return `{${text}}`;
  }

  function writeObject(item) {
    if (isArray(item) || (ArrayBuffer.isView(item) && "length" in item)) return writeList(item);
    if (item instanceof Set) return writeList([...item]);
    if (item instanceof Map) return writeFields(item.keys(), (key) => item.get(key));
    if (item instanceof Promise) throw new Unserializable("is a promise, not a value");
    if (item instanceof Node || item === globalThis)
      throw new Unserializable("is part of the page, not data");
    const plain = typeof item.toJSON === "function" ? item.toJSON() : item;
    return plain === item ? writeFields(ownKeys(item), (key) => item[key]) : write(plain);
  }

  function write(item) {
    spend(typeof item === "string" ? item.length + 2 : 4);
    if (typeof item === "string") return quote(item.toWellFormed());
    if (typeof item === "number" && !Number.isFinite(item)) throw new Unserializable(`is ${item}`);
    if (typeof item === "number" || typeof item === "boolean" || typeof item === "bigint") return `${item}`;
    if (typeof item !== "object" || item === null) return "null";
    if (ancestors.includes(item)) throw new Unserializable("is part of a cycle");
    if (ancestors.length >= maxDepth) throw new Unserializable(`is nested over ${maxDepth} levels deep`);
    ancestors.push(item);
    const text = writeObject(item);
    ancestors.pop();
    return text;
  }

  try {
    const text = write(value);
    size = 0;
    spend(text.length);
    return text;
  } catch (error) {
    if (!(error instanceof Unserializable)) throw error;
    throw new TypeError(
      `the value${error.path && ` at ${error.path.replace(/^\./, "").slice(0, 120)}`} ${error.message}`,
    );
  }
}
