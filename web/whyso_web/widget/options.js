// A widget's attributes, read as the request that they stand for.

import { localeOf } from "./strings.js";

const LIMIT = 6;
const QUERY_CHARACTERS = 200;
const LISTS = ["like", "filter", "without", "exclude", "candidate"];
const VALUES = ["kind", "placement", "min-rating", "better-at", "offset"];
const OWN_LISTS = ["buy_again", "recently_viewed"];
export const QUERY_ATTRIBUTES = [...LISTS, ...VALUES, "items", "viewing", "query", "searching", "limit", "layout"];
export const LOOK_ATTRIBUTES = ["market", "language", "strings", "currency", "facts", "item-url"];

/** One value, or several as a JSON array: an id may hold any separator. */
export function listOf(element, name) {
  const text = element.getAttribute(name);
  if (!text) return text === null ? null : [];
  return text.startsWith("[") ? JSON.parse(text).map(String) : [text];
}

/** A shopper's words, cut to the length that Whyso takes. Undefined if there are none. */
export function wordsOf(element, name) {
  return [...(element.getAttribute(name) ?? "").trim()].slice(0, QUERY_CHARACTERS).join("") || undefined;
}

/** `body` is null if there is nothing to ask about. */
export function queryOf(element, isKnown) {
  // A table shows every pro and con at once.
  const detail = element.getAttribute("layout") === "table" ? "full" : "brief";
  const body = { detail, language: localeOf(element)?.baseName, market: element.getAttribute("market") || undefined };
  const items = listOf(element, "items");
  if (items) return { topic: "items", path: "v1/explanations", body: items.length ? { ...body, item_id: items } : null };

  for (const name of LISTS) body[name] = listOf(element, name) ?? undefined;
  for (const name of VALUES) body[name.replace("-", "_")] = element.getAttribute(name) || undefined;
  // A placement has a length of its own.
  body.limit = element.getAttribute("limit") ?? (body.placement ? undefined : LIMIT);
  const viewing = element.getAttribute("viewing");
  if (viewing) body.like ??= [viewing];
  body.query = wordsOf(element, element.hasAttribute("query") ? "query" : "searching");
  return { topic: topicOf(body), path: "v1/recommendations", body: isKnown || !OWN_LISTS.includes(body.kind) ? body : null };
}

/** The name of a list's heading. */
export function topicOf({ kind = "related", better_at, like, query }) {
  if (better_at) return "better";
  if (kind !== "related") return kind;
  if (like?.length) return "like";
  return query ? "search" : "personal";
}

/** Only a plain yes is consent: a template may well write "false", "0" or "undefined". */
export function isConsent(value) {
  return ["true", "yes", "granted"].includes(value?.toLowerCase());
}
