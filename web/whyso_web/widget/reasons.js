// Why an item is here: in brief, and as worded paths (Hussein and Neuhaus, figures 2 and 3).

import { h } from "./dom.js";
import { percent } from "./strings.js";

const DIRECT = 2; // links: from one item, by something that both have, to the other

/** A set that the page chose is not there because of any click. */
export const hasReasons = (item) => item.source !== "given" && item.reasons.length > 0;

/** In the other kinds of list, a reason is one sentence, such as "Listed since May". */
const hasPaths = (item) => hasReasons(item) && ["activation", "pinned"].includes(item.source);

/** An experiment's other arms must not get their explanations by another way. */
export const isExplained = ({ arm = "whyso" }) => arm === "whyso";

/** "Because you viewed…", which opens to the paths. */
export function because(item, showing) {
  const { say, answer, rest } = showing;
  // Where all are general, the heading says so.
  if (!hasReasons(item)) return item.source === "fallback" && answer.items.some(hasReasons) && h("p.general", say("general"));
  const [strongest] = item.reasons;
  if (!hasPaths(item)) return h("p.because.plain", strongest.brief);
  const paths = (whole) => h("ul", { role: "list" }, reasonsAsShown(item, whole).reasons.map((reason) => h("li", plainest(reason))));
  const start = startOf(strongest, say);
  const closed = linkOf(item, showing) ?? start;
  const headline = h("span", closed);
  // Once open, the paths say the link, so the headline only names where they start.
  const ontoggle = ({ target }) => (headline.textContent = target.open ? start : closed);
  return h("details.because", { ontoggle }, h("summary", headline), rest.part(item, paths));
}

/**
 * The strongest link in words, where the shopper knows the start already: the item on the page, or their search.
 * A page that has its own words for a start keeps them.
 */
function linkOf(item, { say, isBoughtTogether, isSearch }) {
  const [strongest] = item.reasons;
  if (item.strongest_link) return say("because_like", strongest) ?? item.strongest_link;
  return isBoughtTogether || (isSearch && isQuery(strongest)) ? plainest(strongest) : undefined;
}

/** The strongest reason in words, for a card that has room for it and whose headline does not say it. */
export function gist(item, showing) {
  return hasPaths(item) && !linkOf(item, showing) && h("p.gist", plainest(item.reasons[0]));
}

/** Every reason with its share of the item's activation. The shares add up to the whole. */
export function reasonList(item, whole, say) {
  const { reasons, activation } = reasonsAsShown(item, whole);
  const otherEnergy = reasons.reduce((left, reason) => left - reason.energy, activation);
  const share = (energy) => activation > 0 && h("span.quiet", say("share", { percent: percent(energy / activation, say.locale) }));
  const entry = (reason) =>
    hasPaths(item)
      ? h("li", h("strong", startOf(reason, say)), share(reason.energy), h("p", reason.text))
      : h("li", h("strong", reason.brief), share(reason.energy));
  return h(
    "ul.reasons",
    { role: "list" },
    reasons.map(entry),
    otherEnergy > activation / 200 && h("li", h("strong", say("other_reasons")), share(otherEnergy)),
  );
}

/**
 * The whole item, if it still has the reason that its card gave, and the visitor has clicked nothing since.
 * Otherwise the card's own item, with its one reason: a later click is not why the item was listed.
 */
function reasonsAsShown(item, whole) {
  const isSame = ["start", "action", "age"].every((name) => whole?.reasons[0]?.[name] === item.reasons[0][name]);
  return isSame ? whole : item;
}

/** A reason without its roundabout paths, which would fill a card. "More" shows them all. */
function plainest({ paths = [], text }) {
  const direct = paths.filter((path) => path.length <= DIRECT);
  if (direct.length === paths.length) return text;
  return (direct.length ? direct : paths.slice(0, 1)).map((path) => path.text).join(" ");
}

/** The widget has words of its own for the usual starts, so that a page can change them. */
function startOf(reason, say) {
  const isByWayOfMatch = reason.action === "search" && !isQuery(reason);
  return (isByWayOfMatch ? undefined : say(`because_${reason.action}`, reason)) ?? reason.brief;
}

/** Whether the item itself matches a search. A search's other reasons start at an item that does. */
const isQuery = (reason) => reason.start.startsWith("query:");
