// Whyso's two elements, as this shop sets them up.

import { h } from "./dom.js";
import { recall, site } from "./site.js";

const common = () => ({ market: site.market || null, "item-url": "/item?id={id}", facts: site.is_sample && '["brand", "material", "price"]' });

/** A placement's list. Your own catalogue lacks the demo's placements, so there the widget is given their options. */
export function list(placement, attributes = {}) {
  const { kind, limit } = site.placements[placement];
  const options = site.is_sample ? { placement } : { kind, limit };
  return h("whyso-recommendations", { ...common(), ...options, consent: recall("consent") && "true", ...attributes });
}

export const reviewsOf = (itemId) => h("whyso-reviews", { ...common(), item: itemId });

/** All widgets share one visitor, so one that is not in the page can name and erase them too. */
export async function visitor() {
  await customElements.whenDefined("whyso-recommendations");
  return list("demo-home");
}
