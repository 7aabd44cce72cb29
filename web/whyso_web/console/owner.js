// Requests with the secret key or the viewer key. It is kept for this tab alone, and goes nowhere but to Whyso.

import { request } from "../widget/api.js";

const KEY = "whyso-key";
const PATIENCE_MS = 60_000; // the miner loads on first use

const held = () => JSON.parse(sessionStorage.getItem(KEY));

export const isUnlocked = () => held() !== null;

/** Only decides what to offer: Whyso itself refuses a viewer all else. */
export const isOwner = () => held()?.isOwner === true;

/** Rejects unless Whyso takes the key. */
export async function unlock(key) {
  await request("v1/console/items", { token: key, query: { limit: 1 } });
  const refused = (error) => (error.status === 403 ? false : Promise.reject(error));
  const isOwner = await request("v1/placements", { token: key }).then(() => true, refused);
  sessionStorage.setItem(KEY, JSON.stringify({ key, isOwner }));
}

export function lock() {
  sessionStorage.removeItem(KEY);
  dispatchEvent(new Event("lock"));
}

export async function ask(path, options) {
  try {
    return await request(`v1/${path}`, { token: held()?.key, patience: PATIENCE_MS, ...options });
  } catch (error) {
    if (error.status === 401) lock();
    throw error;
  }
}

/** Takes an event or a list of them. Resolves once that shows in reads. */
export const send = (event) => ask("events", { query: { wait: true }, body: event });
