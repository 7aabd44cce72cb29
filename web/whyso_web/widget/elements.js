// Defines the elements, unless another copy of the script has.

import { Recommendations } from "./recommendations.js";
import { Reviews } from "./reviews.js";

function define() {
  for (const [name, element] of [["whyso-recommendations", Recommendations], ["whyso-reviews", Reviews]]) {
    if (!customElements.get(name)) customElements.define(name, element);
  }
}

// An async script may run before the page has all its elements, with their tokens and templates, and its listeners.
const [navigation] = performance.getEntriesByType("navigation");
if (document.readyState === "complete" || navigation?.domContentLoadedEventStart > 0) {
  define();
} else {
  document.addEventListener("DOMContentLoaded", define);
  addEventListener("load", define); // for a frame that has no navigation entry
}
