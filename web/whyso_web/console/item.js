// One item: what shoppers are told of its reviews, how it compares, and the ways to take it out of lists.

import { fill, h } from "../widget/dom.js";
import { factsOf } from "../widget/facts.js";
import { month, percent } from "../widget/strings.js";
import { action } from "./actions.js";
import { itemLink } from "./addresses.js";
import { stopRow } from "./changes.js";
import { offerSection } from "./markets.js";
import { quoteOfItem } from "./overruling.js";
import { ask, isOwner } from "./owner.js";
import { distinctLabels, empty, loaded, quote, titled } from "./parts.js";
import { countLink, totalLink } from "./reviews.js";

export function itemView({ id = "" }) {
  const title = titled(id || "Item", " ");
  /** By aspect, whether its row is open. It outlasts the report, which is fetched again after a change. */
  const opened = {};
  const build = async () => {
    const report = await ask("console/item", { query: { item_id: id } });
    const { item, peers } = report;
    fill(title.firstChild, item.label);
    fill(title.lastChild, [item.item_id, ...factsOf(item.attributes), ""].join(" · "), totalLink(item), item.hidden && " · Hidden");
    return [standing(report), offerSection(report.offers), toldSection(report), topicSection(report, opened), peers.length > 0 && peerSection(peers)];
  };
  return [title, loaded("div.stack.loose", build)];
}

/** Whether it may be recommended, and the owner's ways to change that. */
function standing({ item, stops }) {
  const stop = { node: `item:${item.item_id}` };
  const hiding = (hidden) => ({ event: "update_item", id: item.item_id, hidden: hidden || null });
  const stopper = action("button.button", "Stop recommending it", {
    event: { event: "site_feedback", stop },
    undo: { event: "site_feedback", unstop: stop },
    told: "It is in no list now. Its own page keeps its list and its reviews.",
  });
  const hider = action("button.button", item.hidden ? "Show it again" : "Hide it everywhere", {
    event: hiding(!item.hidden),
    undo: hiding(item.hidden),
    told: item.hidden ? "It shows again." : "Whyso now shows nothing of it, not even its reviews.",
  });
  return [
    isOwner() && h("div.row", !item.hidden && !stops.length && stopper, hider),
    stops.length > 0 && h("section.stack", h("h2", "Your rules keep it out of all lists"), h("ul.panel.lines", stops.map(stopRow))),
  ];
}

function toldSection({ summary, card }) {
  if (!card?.reviews) return null;
  const line = (side) => (found) => h("li.small", h(`span.tag.${side}`, found.label), " ", found.text);
  const lines = [...card.pros.map(line("positive")), ...card.counts.map(line("neutral")), ...card.cons.map(line("negative"))];
  if (card.quote) lines.push(quote(card.quote.polarity, card.quote.text));
  return h(
    "section.stack",
    h("h2", "What shoppers are told"),
    h(
      "div.panel.halves",
      h("div.stack.tight", h("h3", "On its page"), h("p.small", summary || "No summary: too few reviews agree on any topic.")),
      h(
        "div.stack.tight",
        h("h3", "On its card, beside the items below"),
        lines.length ? h("ul.stack.tight", lines) : h("p.small", "Nothing of its reviews but their stars."),
        h("p.small.quiet", "Beside other items, other pros and cons may stand out."),
      ),
    ),
  );
}

function topicSection(report, opened) {
  const { item, aspects } = report;
  if (!item.reviews) return empty("It has no reviews yet. Load some with ", h("code", "whyso import reviews FILE"), ".");
  if (!aspects.length) return empty("Its reviews mention none of your shop's topics. See “Try a review”, or run ", h("code", "whyso learn"), ".");
  opened[aspects[0].case.aspect] ??= true;
  return h(
    "section.stack",
    h("h2", "Topic by topic"),
    h("p.quiet.small", "The share of positive opinions that cards give, from 0 to 100%: ", h("span.dot.own"), " this item, ", h("span.dot"), " the items below. Open a row for every quote that shoppers may see."),
    h("div.panel.lines", aspects.map((aspect) => topicRow(report, aspect, opened))),
  );
}

function topicRow(report, topic, opened) {
  const { case: own, sentiment, peers, is_compared, better_than, worse_than } = topic;
  const { item } = report;
  const labels = distinctLabels(report.peers);
  const dot = (selector, label, share) => h(selector, { "--at": share, title: `${label}: ${percent(share)}` });
  const dots = Object.entries(peers).map(([id, share]) => dot("span.dot", labels.get(id), share));
  const tag = (side, words, ids) => ids.length > 0 && h(`span.tag.${side}`, `${words} ${ids.length} of ${labels.size}`);
  const named = (words, ids) =>
    ids.length > 0 && h("p.small.quiet", `${words} ${ids.map((id) => `${labels.get(id)} (${percent(peers[id])})`).join(", ")}.`);
  const votes = ({ positive, negative, since }) => {
    const link = (count, polarity) => {
      const text = `${count} ${polarity}`;
      return count && !item.hidden ? countLink(text, item.item_id, { aspect: own.aspect, polarity, since }) : text;
    };
    return [link(positive, "positive"), ", ", link(negative, "negative"), since && ` since ${month(since)}`];
  };
  const more = h(
    "div.stack.tight.opened",
    { hidden: !opened[own.aspect] },
    own.recent && h("p.small", "Opinion has changed, so cards leave out the older reviews. Its page also gives the share in all of them: ", percent(own.sentiment), " (", votes(own), ")."),
    quotes(report, topic),
    named("Rated better than", better_than),
    named("Rated lower than", worse_than),
  );
  // Not a <details>, whose summary may hold no links.
  const toggle = ({ currentTarget }) => {
    opened[own.aspect] = !more.toggleAttribute("hidden");
    currentTarget.ariaExpanded = String(opened[own.aspect]);
  };
  return h(
    "div.aspect",
    h(
      "div.line",
      h("span", h("button", { onclick: toggle, "aria-expanded": String(!more.hidden) }, own.label), h("span.quiet.small.votes", votes(own.recent ?? own))),
      h("span.strip", { "aria-hidden": "true" }, dots, sentiment !== null && dot("span.dot.own", "This item", sentiment)),
      h("strong.share", sentiment === null ? "–" : percent(sentiment)),
      h(
        "span.standing",
        tag("positive", "Better than", better_than),
        tag("negative", "Lower than", worse_than),
        better_than.length + worse_than.length === 0 && h("span.quiet.small", is_compared ? "No clear difference" : "Too few opinions to compare"),
        !topic.is_shown && h("span.tag.neutral", "Not shown to shoppers"),
      ),
    ),
    more,
  );
}

function quotes({ item, cons_shown }, { case: own, praise, complaints }) {
  if (!praise.length && !complaints.length) return h("p.small.quiet", "No quote is fit to show.");
  const list = (found) => found.length > 0 && h("ul.stack.tight", found.map((quoted) => quoteOfItem(quoted, item.item_id, own.aspect)));
  const isWithheld = cons_shown !== "quotes" && complaints.length > 0;
  return [list(praise), isWithheld && h("p.small.quiet", "Your settings keep these complaints from shoppers:"), list(complaints)];
}

function peerSection(peers) {
  return h(
    "section.stack",
    h("h2", "Compared with"),
    h("p.quiet.small", "The items that its page would recommend."),
    h("ul.panel.lines", peers.map((peer) => h("li", itemLink(peer.item_id, peer.label), h("span.quiet.small", totalLink(peer))))),
  );
}
