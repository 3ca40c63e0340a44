const MODIFIERS = ["Shift", "Control", "Alt", "Meta"];
const BROWSER_KEYS = ["F5", "F11", "F12"];

export function isModifier(name) {
  return MODIFIERS.includes(name.replace(/Right$/, ""));
}

/** The name that an action gives the key of this event. */
export function keyName({ key, code }) {
  if (key === " ") return "Space";
  if (MODIFIERS.includes(key) && code.endsWith("Right")) return `${key}Right`;
  return /^[A-Z]$/.test(key) ? key.toLowerCase() : key;
}

/** Whether a key is for the game, and not for the browser or for a part of this page. */
export function isForGame(event) {
  const { key, target } = event;
  if (target.matches("input") || (target.matches("button") && [" ", "Enter", "Tab"].includes(key)))
    return false;
  const isShortcut = event.metaKey || event.isComposing || BROWSER_KEYS.includes(key);
  return !isShortcut && !["Meta", "CapsLock", "AltGraph", "Dead", "Unidentified"].includes(key);
}

export function allowsKey(start, name) {
  return !start.keys || start.keys.includes(name);
}

/** Whether the page must keep the browser from acting on a key. Others keep their use, as Tab does. */
export function takesKey(start, event) {
  const hasKeyboard = ["key", "key_down", "type"].some((type) => start?.actions.includes(type));
  const isChord = event.ctrlKey || event.altKey;
  return hasKeyboard && allowsKey(start, keyName(event)) && !(isChord && start.keys);
}
