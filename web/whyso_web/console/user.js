// One user: their recommendations with the paths to them, their trail, and why an item is missing.

import { h } from "../widget/dom.js";
import { percent, spoken, when } from "../widget/strings.js";
import { action } from "./actions.js";
import { activation } from "./activation.js";
import { go, itemLink } from "./addresses.js";
import { kindField } from "./kinds.js";
import { marketField } from "./markets.js";
import { ask } from "./owner.js";
import { empty, field, form, loaded, titled } from "./parts.js";
import { whyNot } from "./why-not.js";

export function userView({ id = "", ...options }) {
  const finder = form(
    "form.row",
    (query) => go("user", query),
    field("User id", h("input", { name: "id", value: id, required: true, maxlength: 256 }), true),
    h("button.button.primary", "Look up"),
  );
  return [
    h("div.stack", titled("Users", "See what a user is recommended, and how their clicks led there."), finder),
    id ? loaded("div.stack.loose", () => report(id, options)) : empty("Enter an id from your site's events. An anonymous visitor finds theirs in the widget, under “Your data”."),
  ];
}

async function report(user_id, { kind, like, query, market }) {
  const list = { user_id, kind, like, query, market };
  const [profile, kinds, markets] = await Promise.all([ask("profile", { query: { user_id, market } }), kindField(kind), marketField(market)]);
  const chooser = form(
    "form.row",
    (options) => go("user", { id: user_id, kind: options.kind, market: options.market, like: options.like.trim(), query: options.query.trim() }),
    kinds,
    markets,
    field("On the page of item", h("input", { name: "like", value: like, placeholder: "None", size: 10, maxlength: 256 }), true),
    field("After a search for", h("input", { name: "query", value: query, placeholder: "None", size: 10, maxlength: 200 }), true),
    h("button.button", "Show"),
  );
  const recommendations = async () => {
    const { answer, drawing } = await ask("console/activation", { query: list });
    if (answer.items.length) return activation(answer, drawing);
    return empty("This list is empty. Choose another kind, item or search, or load items with ", h("code", "whyso import items FILE"), ".");
  };
  return [
    h("section.stack", h("h2", "Recommendations"), chooser, loaded("div.stack", recommendations)),
    h("div.halves", h("section.stack", h("h2", "What they did lately"), trail(profile)), h("div.stack.loose", whyNot(list), steering(profile), eraser(user_id))),
  ];
}

function trail({ clicks, contexts }) {
  const visits = [...clicks, ...contexts].sort((one, other) => new Date(other.timestamp) - new Date(one.timestamp));
  if (!visits.length) return empty("No click is held for this id. Ids match exactly, letter case included.");
  const what = ({ query, node, label, item_id }) => {
    if (query) return h("q", { dir: "auto" }, query);
    return node ?? (label === null ? `${item_id} (not in this catalogue, or hidden)` : itemLink(item_id, label));
  };
  const row = (visit) => h("li", h("span", what(visit)), h("span.quiet.small", `${spoken(visit.action ?? (visit.query ? "search" : "browsed"))} · ${when(visit.timestamp)}`));
  return h("ol.panel.lines.trail", { tabindex: 0, "aria-label": "What they did, newest first" }, visits.map(row));
}

function steering({ stop_texts, weights, importance, aspect_labels }) {
  const named = (name) => aspect_labels[name] ?? spoken(name);
  const choices = [...stop_texts, ...weights.map((weight) => `${named(weight.aspect ?? weight.relation)} counts ${weight.factor} times`)];
  const shares = Object.entries(importance).map(([aspect, share]) => h("li.tag.neutral", `${named(aspect)} ${percent(share)}`));
  return [
    choices.length > 0 && h("section.stack", h("h2", "Their feedback"), h("ul.panel.lines", choices.map((choice) => h("li", choice)))),
    shares.length > 0 && h("section.stack", h("h2", "What matters to them"), h("ul.tags", shares)),
  ];
}

function eraser(user_id) {
  const erase = action("button.button", "Erase this user", {
    question: `Erase all that Whyso holds on ${user_id}, and the reviews that they wrote? This cannot be undone.`,
    event: { event: "erase_user", user_id },
    told: "The user's history, choices and reviews are erased.",
  });
  return h("section.stack", h("h2", "If they ask to be forgotten"), h("div.row", erase));
}
