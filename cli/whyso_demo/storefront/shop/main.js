// The storefront: shows the page that the address names.

import { browsePage } from "./browse.js";
import { cartPage } from "./cart.js";
import { showConsent } from "./consent.js";
import { joinGuest } from "./customer.js";
import { address, fill, h } from "./dom.js";
import { shopName, showHeader } from "./header.js";
import { homePage } from "./home.js";
import { ordersPage } from "./orders.js";
import { productPage } from "./product.js";
import { revenuePage } from "./revenue.js";
import { loadSite, say } from "./site.js";

const PAGES = { "/": homePage, "/browse": browsePage, "/item": productPage, "/cart": cartPage, "/orders": ordersPage, "/revenue": revenuePage };
const main = document.querySelector("main");

async function show() {
  const params = new URLSearchParams(location.search);
  await loadSite();
  showHeader(params);
  showConsent();
  fill(main, await PAGES[location.pathname](params));
  document.title = `${main.querySelector("h1").textContent} · ${shopName()}`;
}

show().catch((error) => {
  console.warn(error);
  fill(main, h("p", { role: "alert" }, say("failed")));
});

addEventListener("whyso-load", ({ detail: { user_id } }) => {
  if (!user_id) return;
  joinGuest(user_id).catch(console.warn);
  document.querySelector("#console").hash = address("user", { id: user_id });
});
// A page that the back button restores would show an old cart and an old consent.
addEventListener("pageshow", (event) => event.persisted && location.reload());
