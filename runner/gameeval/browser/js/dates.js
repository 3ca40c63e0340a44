// Everything that tells the time reads the game's clock.

import { EPSILON_MS, elapsed } from "./clock.js";
import { afterConstructor, listenToWindow, replaceGetter, wrapMethod } from "./patch.js";
import { ownDocument } from "./realm.js";

// A game may keep one of these, and read its stamp when the next one comes.
const KEPT_EVENTS = "keydown keyup mousedown mouseup mousemove click pointerdown pointerup pointermove";
const KEPT_TOUCHES = "touchstart touchmove touchend";

function installEventStamps() {
  const stamps = new WeakMap();
  const stamp = (event) => {
    if (!stamps.has(event)) stamps.set(event, elapsed());
    return stamps.get(event);
  };
  replaceGetter(Event.prototype, "timeStamp", stamp);
  for (const name of ["Event", "CustomEvent"]) afterConstructor(name, stamp);
  if (!ownDocument) return;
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
  }
  installEventStamps();
}
