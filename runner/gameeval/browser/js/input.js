// The page's side of the keyboard and the pointer.

import { installArrivals } from "./arrivals.js";
import { installPickers } from "./pickers.js";
import { installPointer } from "./pointer.js";

export function installInput() {
  // First, so that no other listener keeps an event from being counted.
  installArrivals();
  installPointer();
  installPickers();
}
