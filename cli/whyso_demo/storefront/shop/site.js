// What all pages share: the backend, the shopper's market and language, and what their browser keeps.

import { address, fill } from "./dom.js";
import strings from "./strings.json" with { type: "json" };

export const LANGUAGES = { en: "English", de: "Deutsch" };

/** The backend's `/shop/site`, once `loadSite` has resolved. Its `language` is then the shopper's. */
export const site = { language: "en" };

export async function loadSite() {
  Object.assign(site, await get("site", { market: recall("market") ?? "" }));
  site.language = [recall("language"), site.language, "en"].find((language) => language in LANGUAGES);
  document.documentElement.lang = site.language; // which the widget follows
}

export const get = (path, query = {}) => request(address(path, query));
export const post = (path, body) => request(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

async function request(path, options) {
  const answer = await fetch(`/shop/${path}`, options);
  if (!answer.ok) throw new Error(`/shop/${path} answered ${answer.status}: ${await answer.text()}`);
  return answer.json();
}

/** Runs what a button does, with the button disabled meanwhile. If that fails, `status` says so. */
export async function attempt(button, status, act) {
  button.disabled = true;
  fill(status);
  try {
    await act();
  } catch (error) {
    console.warn(error);
    fill(status, say("failed"));
  }
  button.disabled = false;
}

export const recall = (name) => JSON.parse(localStorage.getItem(`shop-${name}`));

/** Null forgets it. */
export function keep(name, value) {
  if (value === null) localStorage.removeItem(`shop-${name}`);
  else localStorage.setItem(`shop-${name}`, JSON.stringify(value));
}

export const say = (name, values = {}) => strings[site.language][name].replace(/\{(\w+)\}/g, (_, key) => values[key]);

export function money(amount, currency) {
  return amount.toLocaleString(site.language, currency ? { style: "currency", currency, trailingZeroDisplay: "stripIfInteger" } : {});
}
