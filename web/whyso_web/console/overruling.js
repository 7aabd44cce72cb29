// Hiding quotes and correcting votes.

import { h } from "../widget/dom.js";
import { action, change } from "./actions.js";
import { address } from "./addresses.js";
import { isOwner } from "./owner.js";
import { day, field, form, menu, oneAtATime, quote } from "./parts.js";

const CORRECTIONS = { positive: "Praise", negative: "A complaint", none: "No opinion" };

/** A quote on an aspect, with the way to keep it from shoppers. `extras` are further links. */
export function hideable({ review_id, polarity, text, date }, aspect, ...extras) {
  const hide = action("button.link", "Hide", {
    about: text,
    event: { event: "hide_quotes", review_id, aspect },
    undo: { event: "show_quotes", review_id, aspect },
    told: "This quote is hidden from shoppers. Its vote still counts.",
  });
  const links = [hide, ...extras].filter(Boolean).map((link) => [" · ", link]);
  return quote(polarity, text, " ", h("span.quiet.small.source", day(date), links));
}

/** The same away from its review, with a link to where its vote can be corrected. */
export function quoteOfItem(quoted, id, aspect) {
  const href = address("reviews", { id, aspect, since: quoted.date, until: quoted.date });
  return hideable(quoted, aspect, h("a", { href, "aria-label": `Its review: ${quoted.text}` }, "Its review"));
}

/** A review's quotes on one aspect, or on all. Each sentence is listed once, and a hidden one is struck out. */
export function quotesOf({ review_id, quotes, quotes_hidden, hidden_aspects }, onlyAspect) {
  const all = Object.entries(quotes).flatMap(([aspect, found]) => found.map((quoted) => ({ aspect, quoted })));
  const wanted = all.filter(({ aspect }) => !onlyAspect || aspect === onlyAspect);
  const entry = ({ aspect, quoted }) => {
    const hiding = all.filter((other) => other.quoted.text === quoted.text && hidden_aspects.includes(other.aspect));
    if (!quotes_hidden && !hiding.length) return hideable(quoted, aspect);
    const events = (event) => hiding.map(({ aspect }) => ({ event, review_id, aspect }));
    const told = "Shoppers may see this quote again.";
    const show = !quotes_hidden && action("button.link", "Show", { about: quoted.text, event: events("show_quotes"), undo: events("hide_quotes"), told });
    const struck = quote(quoted.polarity, quoted.text, " ", h("span.quiet.small.source", "Hidden", show && [" · ", show]));
    struck.classList.add("hidden");
    return struck;
  };
  const distinct = [...new Map(wanted.map((each) => [each.quoted.text, each])).values()];
  return distinct.length > 0 && h("ul.stack.tight", distinct.map(entry));
}

/** What the owner has overruled of a review, and the ways to overrule more. */
export function overrulingOf(review, labels, aspect) {
  const { review_id, corrections } = review;
  const correction = ([aspect, polarity]) => {
    const label = labels[aspect] ?? aspect;
    const undo = action("button.link", "Take back", {
      about: `your correction of ${label}`,
      event: { event: "correct_vote", review_id, aspect, polarity: "mined" },
      undo: { event: "correct_vote", review_id, aspect, polarity },
      told: `${label} counts as Whyso read it again.`,
    });
    return h("p.small", `Corrected: on ${label} it counts as ${CORRECTIONS[polarity].toLowerCase()}. `, undo);
  };
  return [Object.entries(corrections).map(correction), allQuotes(review), isOwner() && corrector(review, labels, aspect)];
}

function allQuotes({ review_id, quotes, quotes_hidden, hidden_aspects }) {
  // A quote that was hidden singly may have gone since, as when its vote was corrected.
  const isHiddenUnseen = hidden_aspects.some((aspect) => !quotes[aspect]);
  const hideAll = { event: "hide_quotes", review_id };
  const hideSingly = hidden_aspects.map((aspect) => ({ ...hideAll, aspect }));
  const showAll = { event: "show_quotes", review_id };
  if (quotes_hidden || isHiddenUnseen) {
    const undo = quotes_hidden ? [hideAll, ...hideSingly] : hideSingly;
    const show = action("button.link", "Show them", { event: showAll, undo, told: "Shoppers may see this review's quotes again." });
    return h("p.small", `${quotes_hidden ? "All" : "Some"} of its quotes are hidden from shoppers. `, show);
  }
  const told = "This review is no longer quoted. Its votes still count.";
  const hide = action("button.link", "Never quote this review", { event: hideAll, undo: [showAll, ...hideSingly], told });
  return hide && Object.keys(quotes).length > 0 && h("p.small", hide);
}

function corrector({ review_id, votes, corrections }, labels, aspect = Object.keys(votes)[0]) {
  const save = oneAtATime(({ aspect, polarity }, source) =>
    change(source, {
      event: { event: "correct_vote", review_id, aspect, polarity },
      undo: { event: "correct_vote", review_id, aspect, polarity: corrections[aspect] ?? "mined" },
      told: `On ${labels[aspect]}, this review now counts as ${CORRECTIONS[polarity].toLowerCase()}.`,
    }),
  );
  return h(
    "details.corrector",
    h("summary.link.small", "Correct how it counts"),
    form("form.row", save, field("Topic", menu("aspect", labels, aspect)), field("Count it as", menu("polarity", CORRECTIONS, "none")), h("button.button", "Save")),
  );
}
