// Small pieces that Whyso's own pages share.

import { fill, h } from "../widget/dom.js";
import { go } from "./addresses.js";

export const DAY_MS = 86_400_000;
export const SIGNS = { positive: "+", negative: "−", neutral: "·" };
const KINDS = { positive: "Praise", negative: "Complaint", neutral: "Mention" };

export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const isoDay = (time) => new Date(time).toISOString().slice(0, 10);
export const day = (time) => new Date(time).toLocaleDateString([], { dateStyle: "medium", timeZone: "UTC" });
export const field = (name, control, wide = false) => h(wide ? "label.wide" : "label", name, control);
export const menu = (name, options, chosen) =>
  h("select", { name }, Object.entries(options).map(([value, text]) => h("option", { value, selected: value === chosen }, text)));
/** The attributes of a field that must hold more than spaces. */
export const NOT_BLANK = { required: true, pattern: ".*\\S.*", title: "Type at least one letter or digit." };
export const empty = (...advice) => h("p.state", advice);
export const titled = (title, lead) => h("div.stack.tight", h("h1", { tabindex: -1, dir: "auto" }, title), lead && h("p.lead", lead));

/** A form that hands its values to `act` and stays on the page. */
export function form(selector, act, ...content) {
  const onsubmit = (event) => {
    event.preventDefault();
    act(Object.fromEntries(new FormData(event.target)), event.target);
  };
  return h(selector, { onsubmit }, content);
}

/** Shows a view again for other days. */
export function periodForm(view, { since, until }) {
  const date = (text, name, value) => field(text, h("input", { name, value, type: "date" }));
  return form("form.row", (period) => go(view, period), date("From", "since", since), date("To", "until", until), h("button.button", "Show"));
}

export function starsField() {
  const stars = [5, 4, 3, 2, 1].map((count) => h("option", { value: count }, counted(count, "star")));
  return field("Rating", h("select", { name: "rating" }, h("option", { value: "" }, "None"), stars));
}

export function reviewsOf(item) {
  if (!item.reviews) return "No reviews yet";
  const reviews = counted(item.reviews, "review");
  return item.rating ? `${item.rating.toFixed(1)} out of 5 · ${reviews}` : reviews;
}

/** Labels by item id, for where there is no room for every id: only a shared name gets one. */
export function distinctLabels(items) {
  const isShared = (item) => items.some((other) => other.label === item.label && other.item_id !== item.item_id);
  return new Map(items.map((item) => [item.item_id, isShared(item) ? `${item.label} (${item.item_id})` : item.label]));
}

/** Links to the pages before and after. `addressAt(offset)` gives one's address. */
export function pager(offset, size, total, addressAt) {
  const link = (text, start) => h("a.button", { href: addressAt(start) }, text);
  return total > size && h("div.row.pages", offset > 0 && link("Previous", Math.max(0, offset - size)), offset + size < total && link("Next", offset + size));
}

export function quote(polarity, text, ...after) {
  const sign = h("span", h("span", { "aria-hidden": "true" }, SIGNS[polarity]), h("span.unseen", `${KINDS[polarity]}: `));
  return h(`li.quote.${polarity}`, sign, h("span", h("q", { dir: "auto" }, text), after));
}

/** Wraps an action, so that a second press while it runs does nothing. */
export function oneAtATime(act) {
  let isRunning = false;
  return async (...given) => {
    if (isRunning) return;
    isRunning = true;
    try {
      await act(...given);
    } finally {
      isRunning = false;
    }
  };
}

export const causeOf = (error) => (error.status ? `Whyso answered: ${error.message}.` : "Whyso did not answer. Check that it is running.");

/** Fills `box` with what `build` resolves to, or says what failed. Of overlapping calls, the last one shows. `box.reload()` does it again. */
export async function load(box, build) {
  const mine = (box.latest = Symbol());
  box.classList.add("loaded");
  box.reload = () => load(box, build);
  if (!box.firstChild) fill(box, h("p.state", { role: "status" }, "Loading…"));
  let content;
  try {
    content = await build();
  } catch (error) {
    if (!error.status) console.warn(error);
    content = h("p.state", { role: "alert" }, causeOf(error), " ", h("button.link", { onclick: () => load(box, build) }, "Try again"));
  }
  if (mine === box.latest) fill(box, content);
}

/** An element that fills itself. */
export function loaded(selector, build) {
  const box = h(selector);
  load(box, build);
  return box;
}
