// Why an item is here: in brief, and as worded paths (Hussein and Neuhaus, figures 2 and 3).

import { h } from "./dom.js";
import { percent } from "./strings.js";

/** A set that the page chose is not there because of any click. */
export const hasReasons = (item) => item.source !== "given" && item.reasons.length > 0;

/** "Because you viewed…", which opens to the paths. */
export function because(item, say) {
  if (!hasReasons(item)) return item.source === "fallback" && h("p.general", say("general"));
  const [first, ...others] = item.reasons;
  return h(
    "details.because",
    h("summary", h("span", brief(first, say), others.length > 0 && [" ", more(others, say)])),
    h("ul", { role: "list" }, item.reasons.map((reason) => h("li", reason.text))),
  );
}

/** Every reason with its share of the item's activation. The shares add up to the whole. */
export function reasonList(item, say) {
  const share = (energy) => h("span.quiet", say("share", { percent: percent(energy / item.activation) }));
  return h(
    "ul.reasons",
    { role: "list" },
    item.reasons.map((reason) => h("li", h("strong", brief(reason, say)), share(reason.energy), h("p", reason.text))),
    item.other_energy > item.activation / 200 && h("li", h("strong", say("other_reasons")), share(item.other_energy)),
  );
}

const brief = (reason, say) => say(`because_${reason.action}`, reason);
const more = (others, say) => h("span.quiet", say("and_more", { count: others.length }));
