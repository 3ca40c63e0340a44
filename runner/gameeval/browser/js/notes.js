// What the host should know about the page. None of it goes to an agent.

const MAX_NOTES = 200;
const noted = new Set();
let unread = [];

/** `kind` is "error", "unclocked", "blocked" or "unsealable". Each text is reported once. */
export function note(kind, text) {
  const line = String(text).slice(0, 500).toWellFormed();
  if (noted.has(line) || (noted.size >= MAX_NOTES && kind === "error")) return;
  noted.add(line);
  unread.push([kind, line]);
}

export function takeNotes() {
  const notes = unread;
  unread = [];
  return notes;
}

export function describe(error) {
  try {
    return String(error);
  } catch {
    return "an exception";
  }
}

export function installErrorLog() {
  addEventListener("error", (event) => {
    if (event instanceof ErrorEvent) note("error", `${event.message} (${event.filename}:${event.lineno})`);
  });
  addEventListener("unhandledrejection", ({ reason }) => note("error", `Unhandled: ${describe(reason)}`));
}
