// The items that were opened in the last ten minutes, in any tab, so that one visit to an item counts once.

import { keep, recall } from "./storage.js";

const SAME_VISIT_MS = 10 * 60_000;
const VISITS_KEPT = 50;
const ANONYMOUS = "anon:";

/**
 * The event for a user's click on an item or, without `recommendationId`, for their view of its page.
 * A click, the view of the page that it opens and returns to that page share an id, so they count once.
 * A click in another list is a new one, which that list is credited with.
 */
export function clickOn(userId, itemId, recommendationId) {
  const visits = visitsOf(userId);
  const last = visits.find(({ click }) => click.item_id === itemId);
  const isSameVisit = last && [undefined, last.click.recommendation_id].includes(recommendationId);
  const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
  const click = isSameVisit ? last.click : { event: "click", item_id: itemId, id, recommendation_id: recommendationId };
  const visit = { click, owner: ownerOf(userId), time: Date.now() };
  keep("last-click", [...visits.filter((other) => other !== last), visit].slice(-VISITS_KEPT));
  return click;
}

/** The event for a search. Its id holds for up to ten minutes, so that returns to a page of results count once. */
export function searchFor(query) {
  return { event: "context", query, id: `${Math.floor(Date.now() / SAME_VISIT_MS)} ${checksumOf(query)}` };
}

/** The user's own recent visits and, for an account, those from before the login. Nobody else's are kept. */
function visitsOf(userId) {
  const owner = ownerOf(userId);
  const recent = [recall("last-click") ?? []].flat().filter(({ time }) => Date.now() - time < SAME_VISIT_MS);
  return recent.flatMap((visit) => {
    if (visit.owner === owner) return [visit];
    const isBeforeLogin = visit.owner?.startsWith(ANONYMOUS) && !owner.startsWith(ANONYMOUS);
    // The list was credited under the anonymous id, and would be credited again under the account's.
    return isBeforeLogin ? [{ ...visit, click: { ...visit.click, recommendation_id: undefined } }] : [];
  });
}

/** An account's id may be an email address, so only a checksum of it is stored. */
function ownerOf(userId) {
  return userId.startsWith(ANONYMOUS) ? userId : checksumOf(userId);
}

function checksumOf(text) {
  return String([...text].reduce((sum, character) => Math.imul(sum ^ character.codePointAt(0), 16_777_619), 1));
}
