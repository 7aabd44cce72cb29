// Who orders and reviews. Without consent that is a guest id, which tracks nothing but lets them be erased.

import { keep, post, recall } from "./site.js";
import { visitor } from "./widgets.js";

export const isGuest = () => recall("guest") !== null;

/** The widget's visitor, or else the guest. Null for someone who is neither yet. */
export const knownId = async () => (await visitor()).userId ?? recall("guest");

export async function customerId() {
  if (!(await knownId())) keep("guest", `anon:${crypto.randomUUID()}`);
  return knownId();
}

/** Once a guest consents, their earlier orders and reviews count as the visitor's, and are erased with them. */
export async function joinGuest(visitorId) {
  if (!isGuest()) return;
  await post("join", { user_id: visitorId, previous_id: recall("guest") });
  keep("guest", null);
}

export async function eraseCustomer() {
  if (isGuest()) await post("erase", { user_id: recall("guest") });
  keep("guest", null);
  await (await visitor()).erase();
}
