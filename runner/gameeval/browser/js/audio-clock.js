// The time of an AudioContext, which is game time less the time for which it was suspended.

import { cancel, elapsed, schedule } from "./clock.js";

// The clock of each AudioContext. An offline context has none, and is left to the browser.
export const audioClocks = new WeakMap();

export class AudioClock {
  state = "running";
  isClosing = false;
  secondsBefore = 0;
  since = elapsed();
  alarms = new Set();

  get seconds() {
    return this.secondsBefore + (this.state === "running" ? (elapsed() - this.since) / 1000 : 0);
  }

  setState(state) {
    Object.assign(this, { secondsBefore: this.seconds, since: elapsed(), state });
    for (const alarm of this.alarms) this.arm(alarm);
  }

  arm(alarm) {
    cancel(alarm.timer);
    if (this.state !== "running") return;
    const ring = () => {
      this.alarms.delete(alarm);
      alarm.act();
    };
    alarm.timer = schedule(ring, Math.max(0, alarm.at - this.seconds) * 1000);
  }

  /** Call `act` at a time of the context's. Gives an alarm for `clear`. */
  at(seconds, act) {
    const alarm = { at: seconds, act };
    this.alarms.add(alarm);
    this.arm(alarm);
    return alarm;
  }

  clear(alarm) {
    if (this.alarms.delete(alarm)) cancel(alarm.timer);
  }
}
