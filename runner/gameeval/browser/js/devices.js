// Questions about the machine, which engines ask as they start. The answers take no game time.
// Workers load this too, so it must not touch the DOM.

import { answerInTurn, inTurn } from "./loads.js";
import { onFirstRead, replaceMethod } from "./patch.js";

// For each property of `navigator`: the classes whose methods give promises.
const DEVICE_CLASSES = {
  gpu: "GPU GPUAdapter",
  mediaCapabilities: "MediaCapabilities",
  mediaDevices: "MediaDevices",
  permissions: "Permissions",
  userAgentData: "NavigatorUAData",
  wakeLock: "WakeLock WakeLockSentinel",
  xr: "XRSystem",
};
const DEVICE_QUESTION = "A question about the machine";

function installGeolocation() {
  for (const name of ["getCurrentPosition", "watchPosition"]) {
    replaceMethod(globalThis.Geolocation.prototype, name, (_, [found, failed, options], native) => {
      const { promise, resolve, reject } = Promise.withResolvers();
      inTurn(DEVICE_QUESTION, promise).then(found, failed ?? (() => {}));
      return native(resolve, reject, options);
    });
  }
}

export function installDevices() {
  const owner = Object.getPrototypeOf(navigator);
  for (const [name, classes] of Object.entries(DEVICE_CLASSES)) {
    onFirstRead(owner, name, () => answerInTurn(DEVICE_QUESTION, classes));
  }
  for (const name of ["getBattery", "requestMIDIAccess"]) {
    replaceMethod(owner, name, (_, args, native) => inTurn(DEVICE_QUESTION, native(...args)));
  }
  replaceMethod(Keyboard?.prototype, "getLayoutMap", (_, __, native) => inTurn(DEVICE_QUESTION, native()));
  onFirstRead(owner, "geolocation", installGeolocation);
}
