// "Why not this item?": the first rule that kept it out of a user's recommendations.

import { h } from "../widget/dom.js";
import { factsOf } from "../widget/facts.js";
import { spoken } from "../widget/strings.js";
import { itemLink } from "./addresses.js";
import { ask } from "./owner.js";
import { empty, field, form, load, NOT_BLANK } from "./parts.js";

const MATCHES = 4;
const VERDICTS = {
  filtered: "Left out by a filter",
  stopped: "Turned off",
  seen: "Already seen",
  outscored: "Others fit better",
  unreached: "Nothing leads to it",
};

/** `list` holds the user and the options of the list in question. */
export function whyNot(list) {
  const verdicts = h("div.stack", { "aria-live": "polite" });
  const verdict = async ({ item_id, label, attributes }) => {
    const { verdict, text } = await ask("why-not", { query: { ...list, item_id } });
    const tag = h(verdict === "recommended" ? "span.tag.positive" : "span.tag.neutral", VERDICTS[verdict] ?? spoken(verdict));
    return h("li", h("div", h("strong", itemLink(item_id, label)), " ", tag, h("p.quiet.small", factsOf(attributes).join(" · ")), h("p.small", text)));
  };
  const explain = async (q) => {
    const { total, items } = await ask("console/items", { query: { q, limit: MATCHES, hidden: true, by_links: false } });
    if (!total) return empty("No item has that name or id.");
    const asked = items[0].item_id === q ? [items[0]] : items;
    return [
      h("ul.panel.lines", await Promise.all(asked.map(verdict))),
      asked.length === MATCHES && total > MATCHES && h("p.quiet.small", "More items match. Add a word, or give the id."),
    ];
  };
  return h(
    "section.stack",
    h("h2", "Why not this item?"),
    form(
      "form.row",
      ({ q }) => load(verdicts, () => explain(q.trim())),
      field("Item name or id", h("input", { name: "q", ...NOT_BLANK, maxlength: 256 }), true),
      h("button.button", "Explain"),
    ),
    verdicts,
  );
}
