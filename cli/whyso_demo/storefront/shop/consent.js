// The shop asks for consent, and tells the widget. Whyso itself never asks.

import { eraseCustomer, isGuest } from "./customer.js";
import { fill, h } from "./dom.js";
import { attempt, keep, recall, say } from "./site.js";
import { visitor } from "./widgets.js";

export function showConsent() {
  const consent = recall("consent");
  const choice = (selector, name, isGiven) => h(selector, { onclick: () => choose(isGiven) }, say(name));
  const question = h("div.panel.row", {}, h("p", {}, say("consent")), choice("button.button.primary", "yes", true), choice("button.button", "no", false));
  fill(document.querySelector("#consent"), consent === null && question);

  const status = h("span", { role: "alert" });
  const eraser = h("button.link", { onclick: () => attempt(eraser, status, erase) }, say(consent ? "stop" : "erase"));
  fill(
    document.querySelector("footer"),
    h("p.row", {}, say(consent ? "tracked" : "untracked"), !consent && choice("button.link", "personalise", true), (consent || isGuest()) && eraser, status),
  );
}

/** The visitor's token goes with their consent, and nothing could be erased without it. */
async function erase() {
  await eraseCustomer();
  await choose(false);
  location.reload();
}

async function choose(isGiven) {
  keep("consent", isGiven);
  showConsent();
  (await visitor()).setAttribute("consent", String(isGiven)); // telling one widget tells them all
}
