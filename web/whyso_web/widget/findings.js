// Pros, cons and plain counts ("Great Explanations", figure 3).

import { h } from "./dom.js";
import { month, percent } from "./strings.js";
import { withTip } from "./tip.js";

// A reason to choose an item comes before any reason not to.
export const SIDES = ["pros", "counts", "cons"];
const PRAISED_ABOVE = 0.7;
const MARKS = { pros: "+", cons: "−", counts: "" };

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

/** The small print under these items: what their bars measure, and what they are compared with. */
export function legend(shown, { say, items }) {
  const has = (side) => shown.some((item) => item[side].length && !item.better_at);
  const compares = has("pros") || has("cons");
  return (compares || has("counts")) && h("p.note", say("bars"), " ", say("bars_open"), compares && [" ", say("compared", { count: items.size })]);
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
  const isPraise = side === "counts" && found.sentiment > PRAISED_ABOVE;
  const quotes = fromWhole(found, side, item, showing, (whole) => whole?.quotes.map((quote) => quoted(quote, say)));
  const bar = h(
    "button.sentiment",
    { "aria-label": `${found.label}: ${say("positive", { percent: liked })}` },
    h("span.bar", { "--share": found.sentiment }),
    h("span.percent", liked),
  );
  return h(
    `div.finding.${side}${isPraise ? ".praise" : ""}`,
    h("span.mark", { "aria-hidden": "true" }, isPraise ? "✓" : MARKS[side]),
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
