// Making or changing one placement, with a preview of the list that it would give.

import { fill, h } from "../widget/dom.js";
import { factsOf } from "../widget/facts.js";
import { address, go, itemLink } from "./addresses.js";
import { kindField } from "./kinds.js";
import { marketField } from "./markets.js";
import { ask, send } from "./owner.js";
import { causeOf, empty, field, form, load, loaded, NOT_BLANK, oneAtATime, titled } from "./parts.js";

const LISTS = ["filter", "without", "pin"];

export function placementView({ name }) {
  const editor = async () => {
    const { placements } = await ask("placements");
    const saved = placements.find((each) => each.name === name);
    return editorOf(saved, name, placements.map((each) => each.name), await Promise.all([kindField(saved?.kind), marketField(saved?.market)]));
  };
  return [titled(name ?? "New placement", "Choose what this spot on your site shows, and what you promote there."), loaded("div.halves", editor)];
}

function editorOf(saved, name, taken, menus) {
  const status = h("div.stack.tight", { role: "status" });
  const shown = h("div.stack", { "aria-live": "polite" });
  const lines = (name, placeholder) => h("textarea", { name, rows: 2, placeholder }, saved?.[name]?.join("\n"));
  const boosts = h("div.stack.tight", (saved?.boost ?? [{}]).map(boostRow));
  const addBoost = () => boosts.appendChild(boostRow({})).querySelector("input").focus();

  const ahead = () => {
    const { user_id, like, query } = Object.fromEntries(new FormData(trial));
    const request = { user_id: user_id.trim() || "preview", like: like.trim() || undefined, query: query.trim() || undefined };
    return ask("placements/preview", { body: { placement: { ...placementOf(editor, saved), name: undefined }, request } });
  };
  const preview = () => load(shown, async () => listed(await ahead(), placementOf(editor, saved)));
  const attempt = (act) =>
    oneAtATime(() => act().catch((error) => fill(status, h("p.state", { role: "alert" }, causeOf(error)))));
  const save = attempt(async () => {
    const placement = placementOf(editor, saved);
    if (!saved && taken.includes(placement.name)) {
      return fill(status, h("p", "That name is taken. Choose another, or ", h("a", { href: address("placement", { name: placement.name }) }, "change that placement"), "."));
    }
    await ahead(); // only a preview refuses a misspelt attribute
    await send({ ...placement, event: "placement" });
    saved = placement;
    editor.elements.name.readOnly = true;
    history.replaceState(null, "", address("placement", { name: saved.name }));
    const whyso = new URL(".", location.href);
    const script = `<script async type="module" src="${whyso}widget.js"></script>`;
    const markup = h("whyso-recommendations", { placement: saved.name }).outerHTML;
    fill(status, h("p", "Saved. It applies from the next request. Show it with:"), h("pre", script, "\n", markup));
    preview();
  });
  const remove = attempt(async () => {
    if (!confirm("Delete this placement? Pages that name it will show no list. Its figures stay.")) return;
    await send({ event: "delete_placement", name: saved.name });
    go("placements");
  });

  const editor = form(
    "form.panel.stack",
    save,
    field("Name", h("input", { name: "name", value: name, ...NOT_BLANK, maxlength: 64, placeholder: "cart", readonly: Boolean(saved) })),
    menus,
    h(
      "div.row",
      field("How many items", h("input", { name: "limit", type: "number", min: 1, max: 100, value: saved ? saved.limit : 6 })),
      field("Least rating", h("input", { name: "min_rating", type: "number", min: 1, max: 5, step: "any", value: saved?.min_rating })),
    ),
    field("Only items with (one filter a line)", lines("filter", "category:Boots\nprice:50..120")),
    field("Never items with", lines("without", "brand:Acme")),
    field("Pin first (one item id a line)", lines("pin", "gift-wrap")),
    boosts,
    h("p.small.quiet", h("button.link", { type: "button", onclick: addBoost }, "Add a boost"), " · Filters may use private attributes, such as margin or stock. Shoppers are told that an item is promoted, and never why."),
    h(
      "div.row",
      h("button.button.primary", "Save"),
      h("button.button", { type: "button", onclick: preview }, "Preview"),
      saved && h("button.button", { type: "button", onclick: remove }, "Delete"),
    ),
    status,
  );
  const trial = form(
    "form.row",
    preview,
    field("For the user", h("input", { name: "user_id", placeholder: "A new visitor", size: 10 }), true),
    field("On the page of item", h("input", { name: "like", placeholder: "None", size: 10 }), true),
    field("After a search for", h("input", { name: "query", placeholder: "None", size: 10, maxlength: 200 }), true),
    h("button.button", "Show"),
  );
  preview();
  return [editor, h("section.stack", h("h2", "What it would show"), trial, shown)];
}

function boostRow({ filter, factor = 1.5 }) {
  return h(
    "div.row",
    field("Boost items with", h("input", { name: "boost", value: filter, placeholder: "margin:0.4..", size: 10 }), true),
    field("Times", h("input", { name: "factor", type: "number", min: 0.01, max: 100, step: "any", value: factor, required: true })),
  );
}

/** The form's placement, with those fields of the saved one that only the API sets. */
function placementOf(editor, saved) {
  const values = new FormData(editor);
  const lines = (name) => values.get(name).split("\n").map((line) => line.trim()).filter(Boolean);
  const number = (name) => (values.get(name) ? Number(values.get(name)) : undefined);
  const factors = values.getAll("factor");
  return {
    ...saved,
    ...Object.fromEntries(LISTS.map((name) => [name, lines(name)])),
    name: values.get("name").trim(),
    kind: values.get("kind"),
    market: values.get("market") || undefined,
    limit: number("limit"),
    min_rating: number("min_rating"),
    boost: values.getAll("boost").map((filter, place) => ({ filter: filter.trim(), factor: Number(factors[place]) })).filter(({ filter }) => filter),
  };
}

function listed({ items }, { pin }) {
  const row = (item) =>
    h(
      "li",
      h(
        "div",
        h("strong", itemLink(item.item_id, item.label)),
        item.promoted && [" ", h("span.tag.positive", item.source === "pinned" ? "Pinned" : "Boosted")],
        h("p.quiet.small", factsOf(item.attributes).join(" · ")),
        h("p.small", item.summary),
      ),
    );
  const unshown = pin.length - items.filter(({ source }) => source === "pinned").length;
  return [
    unshown > 0 && h("p.state", `${unshown} of the pins would not show. A pin needs the id of an available item, and a place in the list.`),
    items.length ? h("ol.panel.lines.preview", items.map(row)) : empty("Nothing would show. Try fewer filters, or name a user, an item or a search."),
  ];
}
