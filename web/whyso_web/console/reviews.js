// Reviews: those behind a count, and a search of one item's or of all.

import { fill, h } from "../widget/dom.js";
import { address, go, itemLink } from "./addresses.js";
import { overrulingOf, quotesOf } from "./overruling.js";
import { ask } from "./owner.js";
import { day, empty, field, form, loaded, reviewsOf, SIGNS, titled } from "./parts.js";

const PAGE = 20;
const SIDES = { positive: "Praise", negative: "Complaints", neutral: "Mentions" };

/** A count, as a link to the reviews behind it. */
export const countLink = (text, id, query) => h("a", { href: address("reviews", { id, ...query }) }, text);

export function totalLink(item) {
  return item.reviews && !item.hidden ? countLink(reviewsOf(item), item.item_id) : reviewsOf(item);
}

export function reviewsView({ id, ...query }) {
  const title = titled("Reviews", " ");
  const list = async () => {
    const [item, page] = await Promise.all([id && ask("cases", { query: { item_id: id } }), pageOf({ ...query, item_id: id })]);
    const period = [query.since && ` from ${day(query.since)}`, query.until && ` to ${day(query.until)}`];
    const side = (SIDES[query.polarity] ?? "Reviews").toLowerCase();
    if (query.aspect) fill(title.firstChild, `${page.aspect_labels[query.aspect] ?? query.aspect}: ${side}`);
    fill(title.lastChild, "Reviews of ", item ? itemLink(item.item_id, item.label) : "all items", period, ", newest first.");
    return page.reviews.length ? reviewList(page, "reviews", { id, ...query }) : empty("No review matches.");
  };
  const search = form(
    "form.row",
    ({ q }) => go("reviews", { ...query, id, q: q.trim(), offset: 0 }),
    field("With the words", h("input", { name: "q", type: "search", value: query.q, maxlength: 200 }), true),
    h("button.button.primary", "Search"),
  );
  return [h("div.stack", title, search), loaded("div.stack", list)];
}

export const pageOf = (query) => ask("reviews", { query: { ...query, limit: PAGE } });

/** A page of reviews, with links to the other pages of the view that has this name and query. */
export function reviewList({ reviews, next_offset, aspect_labels }, view, query) {
  const offset = Number(query.offset ?? 0);
  const link = (text, offset) => h("a.button", { href: address(view, { ...query, offset }) }, text);
  return [
    h("ul.panel.lines", reviews.map((review) => row(review, aspect_labels, query))),
    h("div.row.pages", offset > 0 && link("Newer", Math.max(0, offset - PAGE)), next_offset !== null && link("Older", next_offset)),
  ];
}

function row(review, labels, { id, aspect }) {
  const { review_id, item_id, label, timestamp, rating, title, text, votes } = review;
  const tags = Object.entries(votes).flatMap(([name, sides]) => sides.map((side) => h(`li.tag.${side}`, `${SIGNS[side]} ${labels[name] ?? name}`)));
  return h(
    "li",
    h(
      "div.stack.tight.review",
      !id && h("p", itemLink(item_id, label)),
      h("p.quiet.small", day(timestamp), rating && ` · ${rating} out of 5`, " · ", h("code", review_id)),
      title && h("strong", { dir: "auto" }, title),
      text && h("p.text", { dir: "auto", tabindex: 0 }, text),
      tags.length > 0 && h("ul.tags", tags),
      quotesOf(review, aspect),
      overrulingOf(review, labels, aspect),
    ),
  );
}
