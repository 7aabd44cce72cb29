// What each placement has earned.

import { h } from "../widget/dom.js";
import { address, itemLink } from "./addresses.js";
import { ask, isOwner } from "./owner.js";
import { day, DAY_MS, empty, isoDay, loaded, periodForm, titled } from "./parts.js";
import { columns } from "./plots.js";
import { amounts, downloader, figuresTable, revenueColumns, unconvertedNote } from "./reports.js";

const DAYS = 30;
const MOST_COLUMNS = 120;
const MOST_ITEMS = 10;

export function placementsView({ since = isoDay(Date.now() - (DAYS - 1) * DAY_MS), until = isoDay(Date.now()) }) {
  const query = { since, until };
  const report = async () => {
    const byItem = { ...query, by: "item" };
    const { placements, items, currency } = await ask("reports/placements", { query: byItem });
    if (!placements.length) return empty("There is no placement yet. One is a named spot on your site, such as the cart, with its own list and figures.");
    const amount = amounts(currency);
    const name = ({ name }) => (isOwner() ? h("a", { href: address("placement", { name }) }, name) : name);
    const table = figuresTable(placements, {
      Placement: name,
      Impressions: (each) => each.impressions.toLocaleString(),
      Clicks: (each) => each.clicks.toLocaleString(),
      "Clicks per 100 impressions": (each) => (each.impressions ? ((100 * each.clicks) / each.impressions).toFixed(1) : "–"),
      Orders: (each) => each.orders.toLocaleString(),
      ...revenueColumns(placements, amount),
    });
    const note = "A purchase counts for the last placement in which its buyer clicked the item, within seven days. Discounts and refunds are taken off on the day of the order. Days are in UTC.";
    return [
      h("div.stack", table, h("div.row.spread", h("p.quiet.small", note), downloader("placements", query)), unconvertedNote(placements)),
      items.length > 0 && earningItems(items, byItem, amount),
      placements.filter(({ days }) => days.length).map((each) => plots(each, query, amount)),
    ];
  };
  const maker = isOwner() && h("a.button.primary", { href: address("placement") }, "New placement");
  return [
    h("div.stack", titled("Placements", "How often each of your lists was seen and clicked, and what it earned."), h("div.row.apart", periodForm("placements", query), maker)),
    loaded("div.stack.loose", report),
  ];
}

function earningItems(items, query, amount) {
  const best = items.slice(0, MOST_ITEMS);
  const table = figuresTable(best, {
    Item: ({ item_id, label }) => (label === null ? item_id : itemLink(item_id, label)),
    Clicks: (each) => each.clicks.toLocaleString(),
    Orders: (each) => each.orders.toLocaleString(),
    ...revenueColumns(best, amount),
  });
  const note = items.length > best.length ? `The ${best.length} of ${items.length.toLocaleString()} items that earned most, in all placements together.` : "In all placements together.";
  return h("section.stack", h("h2", "Earnings by item"), table, h("div.row.spread", h("p.quiet.small", note), downloader("placements", query, "items", "Download all items as CSV")));
}

function plots({ name, days }, period, amount) {
  const [first, last] = [new Date(period.since), new Date(period.until)];
  const length = (last - first) / DAY_MS + 1;
  const step = Math.ceil(length / MOST_COLUMNS);
  const points = (figure) => {
    const sums = Array(Math.ceil(length / step)).fill(0);
    for (const each of days) sums[Math.floor((new Date(each.day) - first) / DAY_MS / step)] += each[figure];
    return sums.map((value, place) => ({ label: day(first.getTime() + place * step * DAY_MS), value }));
  };
  const each = step === 1 ? "each day" : `every ${step} days`;
  return h(
    "section.stack",
    h("h2", name),
    h("div.panel.plots", columns(`Impressions ${each}`, points("impressions")), columns(`Clicks ${each}`, points("clicks")), columns(`Net revenue ${each}`, points("revenue"), amount)),
  );
}
