// Finding an item.

import { h } from "../widget/dom.js";
import { factsOf } from "../widget/facts.js";
import { address, go, itemLink } from "./addresses.js";
import { ask } from "./owner.js";
import { counted, empty, field, form, loaded, menu, pager, titled } from "./parts.js";
import { countLink, totalLink } from "./reviews.js";

const PAGE = 30;
const ORDERS = { popular: "Most popular", worst_rated: "Lowest rating", best_rated: "Highest rating", most_complaints: "Most complaints" };

export function itemsView({ q = "", sort, offset = 0 }) {
  return [
    titled("Items", "See what an item's reviews say, and what shoppers are told of them."),
    h(
      "div.stack",
      form(
        "form.row",
        (query) => go("items", query),
        field("Name, id or attribute", h("input", { name: "q", type: "search", value: q, maxlength: 256 }), true),
        field("First", menu("sort", ORDERS, sort)),
        h("button.button.primary", "Search"),
      ),
      loaded("div.stack", async () => results(await ask("console/items", { query: { q, sort, offset, limit: PAGE, hidden: true } }), q, sort, Number(offset))),
    ),
  ];
}

function results({ total, items }, q, sort, offset) {
  if (!total && q) return empty("No item matches. Try fewer words, or its exact id.");
  if (!total) return empty("The catalogue is empty. Load it with ", h("code", "whyso import items FILE"), ".");
  const row = (item) =>
    h(
      "li",
      h(
        "div",
        h("strong", itemLink(item.item_id, item.label)),
        !item.available && [" ", h("span.tag.neutral", "Unavailable")],
        item.hidden && [" ", h("span.tag.neutral", "Hidden")],
        h("p.quiet.small", factsOf(item.attributes).join(" · ")),
      ),
      h("span.quiet.small", totalLink(item), item.complaints > 0 && [" · ", complaintsLink(item)]),
    );
  const shown = total > items.length ? `${offset + 1} to ${offset + items.length} of ${counted(total, "item")}` : counted(total, "item");
  const pages = pager(offset, PAGE, total, (offset) => address("items", { q, sort, offset }));
  return [h("p.quiet.small", { role: "status" }, shown), h("ul.panel.lines", items.map(row)), pages];
}

function complaintsLink(item) {
  const text = counted(item.complaints, "complaint");
  return item.hidden ? text : countLink(text, item.item_id, { polarity: "negative" });
}
