// Stand-ins for the parts of the browser that keep real time, or that an isolated world lacks.

import { installAnimations } from "./animations.js";
import { installAssets } from "./assets.js";
import { installCustomElements } from "./custom-elements.js";
import { installFullscreen } from "./fullscreen.js";
import { installMedia } from "./media.js";
import { installPerformance } from "./performance.js";
import { installStorage } from "./storage.js";
import { installTransfers } from "./transfers.js";

export function installShims({ fresh }) {
  installStorage(fresh);
  installFullscreen();
  installTransfers();
  installPerformance();
  installAssets();
  installMedia();
  installCustomElements();
  installAnimations();
}
