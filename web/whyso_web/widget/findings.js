// Pros, cons and plain counts ("Great Explanations", figure 3).

import { h } from "./dom.js";
import { month, percent } from "./strings.js";
import { withTip } from "./tip.js";

// A reason to choose an item comes before any reason not to.
export const SIDES = ["pros", "counts", "cons"];
const PRAISED_ABOVE = 0.7;
const SIGNS = {
  pros: { mark: "+", tone: "good", meaning: "sign_pro" },
  praise: { mark: "✓", tone: "good", meaning: "sign_praised" },
  cons: { mark: "−", tone: "bad", meaning: "sign_con" },
};

/** Undefined for a plain count that is not praise. */
const signOf = (found, side) => SIGNS[side === "counts" && found.sentiment > PRAISED_ABOVE ? "praise" : side];

/** A card's lists, in the answer's order, each cut to `most[side]`. The item's best quote stands under its aspect. */
export function findingLists(item, showing, most) {
  const entry = (found, side) =>
    h("li", finding(found, side, item, showing), item.quote?.aspect === found.aspect && quoted(item.quote, showing.say));
  // The list was asked for by one aspect, so that is what each card shows.
  if (item.better_at) return [h("ul.findings", { role: "list" }, entry(item.better_at, "counts"))];
  return SIDES.filter((side) => item[side].length).map((side) =>
    h(
      "ul.findings",
      { "aria-label": showing.say(side), role: "list" },
      item[side].slice(0, most[side]).map((found) => entry(found, side)),
    ),
  );
}

/** The small print under these items: what their signs mean, what their bars measure, and what they are compared with. */
export function legend(shown, { say, items }) {
  const has = (side) => shown.some((item) => item[side].length && !item.better_at);
  const compares = has("pros") || has("cons");
  if (!compares && !has("counts")) return false;
  const used = shown.flatMap((item) => SIDES.flatMap((side) => item[side].map((found) => signOf(found, side))));
  const signs = Object.values(SIGNS).filter((sign) => used.includes(sign));
  return h("p.note", key(signs, say), say("bars"), " ", say("bars_open"), compares && [" ", say("compared", { count: items.size })]);
}

/** What some signs mean. Screen readers are given neither the signs nor this, since the words beside each say the same. */
export function key(signs, say) {
  const entry = ({ mark, tone, meaning }) => h(`span.${tone}`, h("span.mark", mark), say(meaning));
  return signs.length > 0 && h("span.key", { "aria-hidden": "true" }, signs.map(entry));
}

export function quoted({ text, language, date, polarity }, say) {
  return h("blockquote", { "data-polarity": polarity }, h("q", { dir: "auto", lang: language }, text), " ", h("time.quiet", { datetime: date }, month(date, say.locale)));
}

/** Says so where older votes are left out. */
export function votesOf(found, say) {
  const votes = say("votes", found);
  return found.since ? say("votes_since", { votes, month: month(found.since, say.locale) }) : votes;
}

export function finding(found, side, item, showing) {
  const { say } = showing;
  const liked = percent(found.sentiment, say.locale);
  const votes = votesOf(found, say);
  const sign = signOf(found, side);
  const quotes = fromWhole(found, side, item, showing, (whole) => whole?.quotes.map((quote) => quoted(quote, say)));
  const bar = h(
    "button.sentiment",
    { "aria-label": `${found.label}: ${say("positive", { percent: liked })}` },
    h("span.bar", { "--share": found.sentiment }),
    h("span.percent", liked),
  );
  return h(
    `div.finding.${side}${sign === SIGNS.praise ? ".praise" : ""}`,
    h("span.mark", { "aria-hidden": "true" }, sign?.mark),
    h("span.aspect", found.label),
    withTip(bar, h("p", h("strong", found.label), " ", h("span.quiet", votes)), quotes),
    side === "counts" ? h("p.comparison", votes) : comparison(found, side, item, showing),
  );
}

/** Whether two findings make the same claim, on the same votes. */
export function isSameFinding(one, other) {
  return ["aspect", "positive", "negative", "better_than", "worse_than"].every((name) => one[name] === other[name]);
}

/**
 * What `build` makes of the finding with its quotes and alternatives, which a brief answer leaves out.
 * It gets undefined if the item's reviews no longer put the aspect on that side.
 */
function fromWhole(found, side, item, { rest }, build) {
  if (found.quotes) return build(found);
  const sameSide = (whole) => (found === item.better_at ? [whole?.better_at] : (whole?.[side] ?? []));
  return rest.part(item, (whole) => build(sameSide(whole).find((other) => other?.aspect === found.aspect)));
}

/** "Better than 7 of 9 others", which opens to those seven. */
function comparison(found, side, item, showing) {
  const { say, items, rest } = showing;
  const direction = side === "pros" ? "better" : "worse";
  const total = items.size - 1;
  const count = Math.round(found[`${direction}_than`] * total);
  const alternatives = (whole) => {
    const others = whole?.alternatives.map((id) => items.get(id));
    if (others?.length !== count || others.includes(undefined)) return rest.outdated();
    const label = say(`alternatives_${direction}`, { aspect: found.label });
    return h("ul.alternatives", { "aria-label": label, role: "list" }, others.map((other) => h("li", showing.link(other))));
  };
  return h(
    "details.comparison",
    h("summary", say(count === total ? `${direction}_all` : direction, { count, total })),
    fromWhole(found, side, item, showing, alternatives),
  );
}
