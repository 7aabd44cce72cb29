// Impressions, clicks on recommendations, views of items and searches. Nothing is sent or kept without consent.

import { beacon } from "./api.js";
import { visitor } from "./visitor.js";
import { clickOn, searchFor } from "./visits.js";

const CATCH_UP_MS = 1_000;

const seen = new Set();
let recording = Promise.resolve();

function track(eventOf) {
  const pass = visitor.consented && visitor.pass;
  if (pass) beacon(pass.token, [{ ...eventOf(pass.user_id), user_id: pass.user_id }]);
}

export function trackClick(itemId, recommendationId) {
  track((userId) => clickOn(userId, itemId, recommendationId));
}

export function trackImpression(recommendation_id) {
  if (!seen.has(recommendation_id)) track(() => ({ event: "impression", recommendation_id }));
  seen.add(recommendation_id);
}

/** Resolves to whether Whyso took the view. */
export const trackView = (itemId) => record((userId) => clickOn(userId, itemId));

/** Resolves to whether Whyso took the search. */
export const trackSearch = (query) => record(() => searchFor(query));

function record(eventOf) {
  recording = visitor.send(eventOf).then(() => true, (error) => console.warn("Whyso did not take a view or a search:", error));
  return recording;
}

/** Resolves once the latest view or search shows in recommendations, or soon anyway. */
export async function caughtUp() {
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  await pause(0); // a later widget on the page may record the view
  await Promise.race([recording, pause(CATCH_UP_MS)]);
}
