// The items that draw more complaints than they did: about what, since when, and in whose words.

import { h } from "../widget/dom.js";
import { percent } from "../widget/strings.js";
import { address, itemLink } from "./addresses.js";
import { quoteOfItem } from "./overruling.js";
import { ask } from "./owner.js";
import { counted, day, DAY_MS, empty, isoDay, loaded, periodForm, titled } from "./parts.js";
import { columns } from "./plots.js";
import { downloader } from "./reports.js";
import { countLink } from "./reviews.js";

export function complaintsView({ since, until }) {
  const period = periodForm("complaints", { since, until });
  const report = async () => {
    const answer = await ask("reports/complaints", { query: { since, until } });
    if (!answer.since) return empty("There are no reviews yet. Load some with ", h("code", "whyso import reviews FILE"), ".");
    const from = (period.elements.since.value = isoDay(answer.since));
    if (!answer.complaints.length) return empty(`No item has clearly more complaints since ${day(from)} than before.`);
    return [answer.complaints.map((complaint) => card(complaint, until)), downloader("complaints", { since, until })];
  };
  const lead = "Where a clearly greater share of an item's reviews complain than before, or of a new item's than of the others'. The surest come first.";
  return [h("div.stack", titled("Complaints", lead), period), loaded("div.stack", report)];
}

function card(complaint, until) {
  const { item_id, aspect, negative, reviews, negative_before, reviews_before, before_since, elsewhere } = complaint;
  const since = isoDay(complaint.since);
  const side = { aspect, polarity: "negative" };
  const share = (count, total, period) => [
    h("strong.figure", percent(Math.min(count / total, 1))),
    " ",
    countLink(counted(count, "complaint"), item_id, { ...side, ...period }),
    " in ",
    countLink(counted(total, "review"), item_id, period),
  ];
  const before = { since: before_since, until: isoDay(new Date(since) - DAY_MS) };
  const usual = elsewhere
    ? [h("strong.figure", percent(Math.min(elsewhere.negative / elsewhere.reviews, 1))), " for all other items. It has too few earlier reviews of its own to compare"]
    : [share(negative_before, reviews_before, before), " before"];
  const word = (q) => h("li", h("a.tag.negative", { href: address("reviews", { id: item_id, ...side, since, until, q }), dir: "auto" }, q));
  const point = ({ month, negative, reviews }) => {
    const start = new Date(`${month}-01`);
    const end = Date.UTC(start.getUTCFullYear(), start.getUTCMonth() + 1, 0);
    return {
      label: start.toLocaleDateString([], { month: "short", year: "numeric", timeZone: "UTC" }),
      value: negative,
      whole: reviews,
      text: `${counted(negative, "complaint")} in ${counted(reviews, "review")}`,
      isMarked: isoDay(end) >= since,
      href: negative > 0 && address("reviews", { id: item_id, ...side, since: isoDay(start), until: isoDay(end) }),
    };
  };
  return h(
    "section.panel.halves.negative",
    h(
      "div.stack",
      h("div.stack.tight", h("h2", complaint.aspect_label), h("p", itemLink(item_id, complaint.label))),
      h(
        "div",
        h("p", share(negative, reviews, { since, until }), ` since ${day(since)}`),
        h("p.quiet.before", usual),
      ),
      complaint.words.length > 0 && h("div.stack.tight", h("p.quiet.small", "What sets these complaints apart"), h("ul.tags", complaint.words.map(word))),
      complaint.quotes.length > 0 && h("ul.stack.tight", complaint.quotes.map((quoted) => quoteOfItem(quoted, item_id, aspect))),
    ),
    columns("Reviews each month, and in colour those that complain of it", complaint.months.map(point)),
  );
}
