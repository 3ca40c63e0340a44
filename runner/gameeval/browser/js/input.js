// The page's side of the keyboard and the pointer.

import { installArrivals } from "./arrivals.js";
import { installClipboard } from "./clipboard.js";
import { installPickers } from "./pickers.js";
import { installPointer } from "./pointer.js";
import { installTouch } from "./touch.js";

export function installInput({ touch, fresh }) {
  // First, so that no other listener keeps an event from being counted.
  installArrivals();
  if (touch) installTouch();
  installPointer();
  installPickers();
  installClipboard(fresh);
}
