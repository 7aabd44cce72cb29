// The home page: the shopper's own list, and the bestsellers.

import { h, heading } from "./dom.js";
import { say, site } from "./site.js";
import { list } from "./widgets.js";

export function homePage() {
  const hero = h("section.hero", {}, heading(say(site.is_sample ? "slogan" : "own_slogan")), h("p", {}, say("try_it")));
  return [hero, list("demo-home"), list("demo-bestsellers", { layout: "row" })];
}
