// All that is held about the visitor, and the way to erase it.

import { section } from "./dialog.js";
import { fill, h } from "./dom.js";
import { money, percent, spoken, when } from "./strings.js";
import { visitor } from "./visitor.js";

export function showProfile({ say, currency, answer }, open) {
  const status = h("p.quiet", { role: "status", tabindex: -1 }, say("loading"));
  const held = h("div.held");
  open(say("data"), status, held);

  /** Makes a change, if one is given, and then shows what is held. */
  const show = async (change, told) => {
    if (change) status.focus();
    try {
      await change?.();
    } catch {
      return fill(status, say("not_saved"));
    }
    try {
      const { user_id, ...profile } = await visitor.profile(say.locale?.baseName, answer.market);
      const parts = sections(profile, say, currency, show);
      fill(status, told ?? say(parts.length ? "data_hint" : "data_empty"));
      fill(held, parts, h("p.note", say("data_id"), ": ", h("code", user_id)), parts.length > 0 && eraser(say, show));
    } catch {
      fill(status, say("data_failed"));
      fill(held);
    }
  };
  show();
}

function sections(profile, say, currency, show) {
  const row = (name, note, text) => h("li", h("span", { dir: "auto" }, name), h("span.quiet", note), text && h("q", { dir: "auto" }, text));
  const at = ({ timestamp }) => when(timestamp, say.locale);
  const purchase = (line) => {
    const price = line.price !== null && (money(line.price, line.currency ?? currency, say.locale) ?? line.price.toLocaleString(say.locale));
    const amount = price ? `${line.quantity} × ${price}` : line.quantity !== 1 && `${line.quantity} ×`;
    return row(line.label ?? line.item_id, [amount, at(line)].filter(Boolean).join(" · "));
  };
  const reviews = new Map(profile.reviews.map((review) => [review.review_id, review]));
  const review = (id) => {
    if (!reviews.has(id)) return row(say("data_review_gone"));
    const { label, item_id, rating, excerpt } = reviews.get(id);
    return row(label ?? item_id, [rating && say("stars", { rating }), at(reviews.get(id))].filter(Boolean).join(" · "), excerpt);
  };
  const choice = (text, undoing) => {
    const onclick = () => show(() => visitor.steer(undoing), say("undone", { choice: text }));
    const name = say("undo_choice", { choice: text });
    return h("li", h("span", text), h("button.link", { onclick, "aria-label": name }, say("undo")));
  };
  const named = (name) => profile.aspect_labels[name] ?? spoken(name);
  const weight = (given) => {
    const text = say("weight", { name: named(given.aspect ?? given.relation), factor: given.factor });
    return choice(text, { weight: { ...given, factor: 1 } });
  };
  const shares = Object.entries(profile.importance).map(([aspect, share]) => `${named(aspect)} ${percent(share, say.locale)}`);
  const labels = new Map(profile.clicks.map(({ item_id, label }) => [item_id, label]));
  const rows = {
    clicks: profile.clicks.map((c) => row(c.label ?? c.item_id, `${say(`action_${c.action}`)} · ${at(c)}`)),
    purchases: profile.purchases.map(purchase),
    lists: [
      profile.lists_seen.length > 0 && row(say("data_lists_seen", { count: profile.lists_seen.length })),
      ...profile.list_clicks.map((c) => row(say("data_list_click", { label: labels.get(c.item_id) ?? c.item_id }), at(c))),
      ...Object.entries(profile.arms).map(([name, arm]) => row(say("data_arm", { name, arm }))),
    ].filter(Boolean),
    contexts: profile.contexts.map((context) => row(context.node ?? say("data_search", context), at(context))),
    choices: [
      ...profile.stops.map((stop, place) => choice(profile.stop_texts[place], { unstop: stop })),
      ...profile.weights.map(weight),
    ],
    importance: shares.length ? [h("li.chips", shares.map((share) => h("span", share)))] : [],
    reviews_written: profile.reviews_written.map(review),
    reviews_read: profile.reviews_read.map(review),
    previous_ids: profile.previous_ids.map((id) => row(id)),
  };
  return Object.entries(rows)
    .filter(([, list]) => list.length)
    .map(([name, list]) => section(say(`data_${name}`), h("ul.rows", { role: "list" }, list)));
}

function eraser(say, show) {
  const box = h("div.eraser");
  const offer = () => fill(box, h("button.button", { onclick: ask }, say("erase")));
  const ask = () => {
    const keep = h("button.button", { onclick: () => offer().firstChild.focus() }, say("erase_cancel"));
    const onclick = () => show(() => visitor.erase(), say("erased"));
    fill(box, h("p", { role: "alert" }, say("erase_warning")), h("button.button.danger", { onclick }, say("erase_confirm")), keep);
    keep.focus();
  };
  return offer();
}
