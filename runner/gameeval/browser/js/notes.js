// What the host should know about the page. None of it goes to an agent.

import { listenToWindow } from "./patch.js";
import { shared } from "./realm.js";

const MAX_NOTES = 200;
const log = shared("notes", () => ({ noted: new Set(), unread: [] }));

/** `kind` is one of those of `Note` in trace.py. Each text is reported once. */
export function note(kind, text) {
  const line = String(text).slice(0, 500).toWellFormed();
  if (log.noted.has(line) || (log.noted.size >= MAX_NOTES && kind === "error")) return;
  log.noted.add(line);
  log.unread.push([kind, line]);
}

export const takeNotes = () => log.unread.splice(0);

export function describe(error) {
  try {
    return String(error);
  } catch {
    return "an exception";
  }
}

export const noteException = ({ message, filename, lineno }) =>
  note("error", `${message} (${filename}:${lineno})`);

export function installErrorLog(onException = noteException) {
  listenToWindow("error", (event) => event instanceof ErrorEvent && onException(event), false);
  listenToWindow("unhandledrejection", ({ reason }) => note("error", `Unhandled: ${describe(reason)}`));
}
