// The console: shows the view that the address names, once it has a key.

import { fill, h } from "../widget/dom.js";
import { clearNotice } from "./actions.js";
import { current } from "./addresses.js";
import { changesView } from "./changes.js";
import { complaintsView } from "./complaints.js";
import { experimentsView } from "./experiments.js";
import { itemView } from "./item.js";
import { itemsView } from "./items.js";
import { minerView } from "./miner.js";
import { isOwner, isUnlocked, lock, unlock } from "./owner.js";
import { field, form, titled } from "./parts.js";
import { placementView } from "./placement.js";
import { placementsView } from "./placements.js";
import { reviewsView } from "./reviews.js";
import { statusView } from "./status.js";
import { userView } from "./user.js";

// An address that names none of the views which the key opens gives the first of them.
const VIEWS = [
  { name: "status", show: statusView },
  { name: "placements", show: placementsView, isForViewers: true },
  { name: "placement", show: placementView, tab: "placements" },
  { name: "experiments", show: experimentsView, isForViewers: true },
  { name: "complaints", show: complaintsView, isForViewers: true },
  { name: "items", show: itemsView, isForViewers: true },
  { name: "item", show: itemView, tab: "items", isForViewers: true },
  { name: "reviews", show: reviewsView, isForViewers: true },
  { name: "user", show: userView },
  { name: "changes", show: changesView },
  { name: "miner", show: minerView },
];
const main = document.querySelector("main");
const nav = document.querySelector("nav");

function render() {
  clearNotice();
  nav.hidden = !isUnlocked();
  if (nav.hidden) return fill(main, keyForm()).querySelector("input").focus();
  const { view, query } = current();
  const open = VIEWS.filter(({ isForViewers }) => isForViewers || isOwner());
  const { name, show, tab = name } = open.find(({ name }) => name === view) ?? open[0];
  for (const link of nav.querySelectorAll("a")) {
    link.hidden = !open.some(({ name }) => link.hash === `#${name}`);
    link.ariaCurrent = link.hash === `#${tab}` ? "page" : null;
  }
  document.title = `${nav.querySelector("[aria-current]").textContent} · Whyso console`;
  fill(main, show(query)).querySelector("h1").focus();
}

function keyForm() {
  const refusal = h("p", { role: "alert" });
  const tryKey = async ({ key }) => {
    try {
      await unlock(key.trim());
      render();
    } catch (error) {
      const isWrong = [401, 403].includes(error.status) || /[^ -~]/.test(key.trim());
      fill(refusal, isWrong ? "That is not this site's secret key or viewer key." : "Whyso did not answer. Check that it is running.");
    }
  };
  const where = ["The secret key is ", h("code", "WHYSO_SECRET_KEY"), ", or else the file ", h("code", "secret-key"), " in Whyso's data folder. "];
  const viewer = ["The key from ", h("code", "whyso viewer-key"), " opens only reports and items."];
  return form(
    "form.panel.stack.key",
    tryKey,
    titled("Enter your key", [where, viewer, " Only this tab keeps your key."]),
    field("Secret key or viewer key", h("input", { name: "key", type: "password", autocomplete: "off", required: true })),
    h("button.button.primary", "Open the console"),
    refusal,
  );
}

addEventListener("hashchange", render);
addEventListener("lock", render);
document.querySelector("#lock").addEventListener("click", lock);
render();
