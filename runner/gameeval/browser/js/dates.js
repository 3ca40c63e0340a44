// Everything that tells the time reads the game's clock.

import { EPSILON_MS, elapsed } from "./clock.js";
import { afterConstructor, afterMethod, listenToWindow, replaceGetter, wrapMethod } from "./patch.js";
import { ownDocument } from "./realm.js";

// A game may keep one of these, and read its stamp when the next one comes.
const KEPT_EVENTS = "keydown keyup mousedown mouseup mousemove click pointerdown pointerup pointermove";
const KEPT_TOUCHES = "touchstart touchmove touchend";
// The kinds that games make themselves. Any other is stamped when its stamp is first read.
const MADE_EVENTS = ["", "Custom", "Keyboard", "Message", "Mouse", "Pointer"];

function installEventStamps() {
  const stamps = new WeakMap();
  const stamp = (event) => {
    if (!stamps.has(event)) stamps.set(event, elapsed());
    return stamps.get(event);
  };
  replaceGetter(Event.prototype, "timeStamp", stamp);
  for (const kind of MADE_EVENTS) afterConstructor(`${kind}Event`, stamp);
  if (!ownDocument) return;
  afterMethod(Document.prototype, "createEvent", (_, __, event) => stamp(event));
  const types = `${KEPT_EVENTS}${navigator.maxTouchPoints ? ` ${KEPT_TOUCHES}` : ""}`.split(" ");
  for (const type of types) listenToWindow(type, stamp, { capture: true, passive: true });
}

export function installDates(epoch) {
  const dateNow = () => Math.floor(epoch + elapsed() + EPSILON_MS);
  const GameDate = new Proxy(Date, {
    apply: () => new Date(dateNow()).toString(),
    construct: (target, args, newTarget) =>
      Reflect.construct(target, args.length ? args : [dateNow()], newTarget),
  });
  Date.now = dateNow;
  Date.prototype.constructor = GameDate;
  globalThis.Date = GameDate;
  const formats = Intl.DateTimeFormat.prototype;
  replaceGetter(formats, "format", (_, native) => (date) => native()(date ?? dateNow()));
  wrapMethod(
    formats,
    "formatToParts",
    (native) =>
      function (date) {
        return native.call(this, date ?? dateNow());
      },
  );
  if (Temporal) {
    const zoned = (zone = "UTC") =>
      Temporal.Instant.fromEpochMilliseconds(dateNow()).toZonedDateTimeISO(zone);
    Object.assign(Temporal.Now, {
      instant: () => zoned().toInstant(),
      zonedDateTimeISO: zoned,
      plainDateTimeISO: (zone) => zoned(zone).toPlainDateTime(),
      plainDateISO: (zone) => zoned(zone).toPlainDate(),
      plainTimeISO: (zone) => zoned(zone).toPlainTime(),
    });
  }

  Performance.prototype.now = elapsed;
  replaceGetter(Performance.prototype, "timeOrigin", () => epoch);
  if (ownDocument) {
    replaceGetter(PerformanceTiming.prototype, "navigationStart", () => epoch);
    replaceGetter(AnimationTimeline.prototype, "currentTime", elapsed);
    // The server gives no date of change, and the browser then gives the present one.
    replaceGetter(Document.prototype, "lastModified", () =>
      new Date(dateNow()).toISOString().replace(/(\d+)-(\d+)-(\d+)T(.{8}).*/, "$2/$3/$1 $4"),
    );
  }
  installEventStamps();
}
