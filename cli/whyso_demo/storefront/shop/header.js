// The top of every page: the demo's own bar, the search, the market and the language, and the menu.

import { address, fill, h } from "./dom.js";
import { revenueToday } from "./revenue.js";
import { keep, LANGUAGES, recall, say, site } from "./site.js";

export const shopName = () => (site.is_sample ? "Mizzle & Moor" : "Whyso demo");

export function showHeader(params) {
  const words = h("input", { name: "q", type: "search", value: params.get("q"), maxlength: 200, placeholder: say("search"), "aria-label": say("search") });
  const sections = site.sections.map(({ label, filter }) => link(address("/browse", { filter }), label, params.get("filter") === filter));
  fill(
    document.querySelector("header"),
    h(
      "div.demo",
      {},
      h("p", {}, say(site.is_sample ? "fictional" : "own_catalogue")),
      h("p.row", {}, site.is_sample && h("a", { href: "/revenue", id: "earned" }, say("revenue")), h("a", { href: "/console", id: "console" }, say("console"))),
    ),
    h(
      "div.masthead.row",
      {},
      h("a.brand", { href: "/" }, h("img", { src: "/shop/logo.svg", alt: "" }), shopName()),
      h("form", { action: "/browse", role: "search" }, words),
      Object.keys(site.markets).length > 1 && switcher("market", marketNames(), site.market),
      switcher("language", LANGUAGES, site.language),
    ),
    h(
      "nav.row",
      {},
      h("div.row", {}, link("/browse", say("all"), location.pathname === "/browse" && !params.size), sections),
      h("div.row", {}, link("/orders", say("orders")), h("a.button", { href: "/cart", id: "cart" })),
    ),
  );
  showCartCount();
  showEarnings();
}

const link = (href, text, isCurrent = href === location.pathname) => h("a", { href, "aria-current": isCurrent && "page" }, text);

function marketNames() {
  const nameOf = (market) => (site.is_sample ? say(`market_${market || "home"}`) : market || say("home_market"));
  return Object.fromEntries(Object.entries(site.markets).map(([market, currency]) => [market, [nameOf(market), currency].filter(Boolean).join(" · ")]));
}

function switcher(name, options, chosen) {
  const onchange = ({ target }) => {
    keep(name, target.value);
    // Each market has its own names for categories and sizes.
    if (name === "market" && location.pathname === "/browse") location.assign("/browse");
    else location.reload();
  };
  const option = ([value, text]) => h("option", { value, selected: value === chosen }, text);
  return h("select", { "aria-label": say(name), onchange }, Object.entries(options).map(option));
}

export function showCartCount() {
  const units = (recall("cart") ?? []).reduce((sum, line) => sum + line.quantity, 0);
  fill(document.querySelector("#cart"), units ? `${say("cart")} (${units})` : say("cart"));
}

export async function showEarnings() {
  if (site.is_sample) fill(document.querySelector("#earned"), say("earned", { amount: await revenueToday() }));
}
