// What each of the shop's lists has earned. The console has the whole report.

import { h, heading } from "./dom.js";
import { get, money, say, site } from "./site.js";

const FIGURES = ["impressions", "clicks", "orders", "revenue"];

/** Reports count days in UTC. */
const todayOf = ({ days }) => days.find(({ day }) => day === new Date().toISOString().slice(0, 10)) ?? {};

export async function revenueToday() {
  const { currency, placements } = await get("revenue");
  const total = placements.reduce((sum, placement) => sum + (todayOf(placement).revenue ?? 0), 0);
  return money(total, currency);
}

export async function revenuePage() {
  const { currency, placements } = await get("revenue");
  const written = (amount, figure) => (figure === "revenue" ? money(amount, currency) : amount.toLocaleString(site.language));
  const row = (name, figures) => h("tr", {}, h("th", { scope: "row" }, name), FIGURES.map((figure) => h("td", {}, written(figures[figure] ?? 0, figure))));
  const table = (caption, figuresOf) =>
    h(
      "table",
      {},
      h("caption", {}, say(caption)),
      h("thead", {}, h("tr", {}, ["list", ...FIGURES].map((name) => h("th", { scope: "col" }, say(name))))),
      h("tbody", {}, placements.map((placement) => row(say(placement.name), figuresOf(placement)))),
    );
  return [
    h("div.stack", {}, heading(say("revenue")), h("p.lead", {}, say("how_credited"))),
    h("div.columns", {}, h("div.panel", {}, table("today", todayOf)), h("div.panel", {}, table("all_time", (placement) => placement))),
    h("a", { href: "/console#placements" }, say("whole_report")),
  ];
}
