// Stand-ins for the parts of the browser that keep real time, or that an isolated world lacks.

import { installActivation } from "./activation.js";
import { installAnimations } from "./animations.js";
import { installAssets } from "./assets.js";
import { installCustomElements } from "./custom-elements.js";
import { installDevices } from "./devices.js";
import { installFrameEvents } from "./frame-events.js";
import { installFullscreen } from "./fullscreen.js";
import { hideEarlierHistory } from "./history.js";
import { installIntersectionObserver } from "./intersection-observer.js";
import { installMedia } from "./media.js";
import { installPerformance } from "./performance.js";
import { installResizeObserver } from "./resize-observer.js";
import { installSmil } from "./smil.js";
import { installSpeech } from "./speech.js";
import { installStorage } from "./storage.js";
import { installTransfers } from "./transfers.js";
import { installViewTransitions } from "./view-transitions.js";
import { installWebAudio } from "./web-audio.js";

export function installShims({ fresh }) {
  installStorage(fresh);
  if (fresh) hideEarlierHistory();
  installDevices();
  installActivation();
  installFullscreen();
  installTransfers();
  installPerformance();
  installAssets();
  installMedia();
  installWebAudio();
  installSpeech();
  installCustomElements();
  // In the order in which a browser's frame tells of them.
  installFrameEvents();
  installAnimations();
  installSmil();
  installViewTransitions();
  installResizeObserver();
  installIntersectionObserver();
}
