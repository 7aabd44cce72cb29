// The menu of markets, and an item's variants and markets.

import { h } from "../widget/dom.js";
import { money, spoken } from "../widget/strings.js";
import { ask } from "./owner.js";
import { field, menu } from "./parts.js";

const HOME = "Home market";

/** Null if the domain has no markets. */
export async function marketField(chosen) {
  const names = Object.keys((await ask("domain")).markets ?? {});
  if (!names.length) return null;
  return field("Market", menu("market", { "": HOME, ...Object.fromEntries(names.map((name) => [name, name])) }, chosen ?? ""));
}

/** Null for an item that has neither variants nor other markets. */
export function offerSection(offers) {
  const hasMarkets = offers.some(({ market }) => market);
  const hasVariants = offers.some(({ variants }) => variants.length);
  if (!hasMarkets && !hasVariants) return null;
  const heading = hasMarkets ? (hasVariants ? "Its markets and variants" : "Its markets") : "Its variants";
  const panel = (offer) => h("ul.panel.lines", hasMarkets && marketRow(offer), offer.variants.map((variant) => variantRow(variant, offer)));
  return h("section.stack.offers", h("h2", heading), hasVariants ? offers.map(panel) : h("ul.panel.lines", offers.map(marketRow)));
}

function marketRow(offer) {
  return h("li", h("span", h("strong", offer.market ?? HOME), " · ", h("bdi", offer.label)), standing(offer, offer.currency));
}

function variantRow(variant, { currency }) {
  const options = Object.entries(variant.options).map(([name, value]) => `${spoken(name)}: ${value}`);
  const codes = [...new Set([variant.sku, variant.id])].filter(Boolean).map((code) => [" ", h("code.id", code)]);
  return h("li", h("span.small", options.join(" · "), codes), standing(variant, currency));
}

function standing({ price, available }, currency) {
  const amount = price !== null && (money(price, currency) ?? price.toLocaleString());
  return h("span.small", amount, " ", available ? h("span.tag.positive", "Available") : h("span.tag.neutral", "Unavailable"));
}
