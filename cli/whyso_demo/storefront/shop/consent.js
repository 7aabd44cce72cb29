// The site asks for consent, and tells the widget. Whyso itself never asks.

import { fill, h } from "../widget/dom.js";
import { eraseReviews, hasOwnReviews } from "./author.js";

const KEY = "shop-consent";

/** One of Whyso's elements, which knows where this site's items are. */
export const element = (name, attributes) => h(name, { "item-url": "/item?id={id}", ...attributes });

/** A widget that knows the visitor's answer. */
export const recommendations = (attributes) => element("whyso-recommendations", { consent: localStorage.getItem(KEY), ...attributes });

export function askConsent() {
  const answer = localStorage.getItem(KEY);
  const button = (selector, text, consent) => h(selector, { onclick: () => choose(consent) }, text);
  fill(
    document.querySelector("#consent"),
    answer === null &&
      h(
        "div.panel.row",
        h("p", h("strong", "Make the suggestions yours? "), "This shop would remember what you view. You can see and erase that at any time."),
        button("button.button.primary", "Yes, personalise", "true"),
        button("button.button", "No thanks", "false"),
      ),
  );
  const failure = h("span", { role: "alert" });
  const eraser = (text) => {
    const onclick = () => erase().catch(() => fill(failure, " That did not work. Check that the demo is running, and try again."));
    return [h("button.link", { onclick }, text), failure];
  };
  fill(
    document.querySelector("footer"),
    answer === "true"
      ? h("p", "Suggestions follow what you view. ", eraser("Stop, and erase my history and reviews"))
      : h("p", "Nothing you view is tracked. ", button("button.link", "Personalise", "true"), hasOwnReviews() && [" · ", eraser("Erase my reviews")]),
  );
}

/** The visitor's token goes with their consent, and nothing could be erased without it. */
async function erase() {
  await eraseReviews();
  await customElements.whenDefined("whyso-recommendations");
  await recommendations().erase();
  choose("false");
}

function choose(consent) {
  localStorage.setItem(KEY, consent);
  follow();
  document.querySelector("h1")?.focus({ preventScroll: true });
}

function follow() {
  for (const widget of document.querySelectorAll("whyso-recommendations")) widget.setAttribute("consent", localStorage.getItem(KEY));
  for (const reviews of document.querySelectorAll("whyso-reviews:defined")) reviews.refresh();
  askConsent();
}

// The answer may change in another tab.
addEventListener("storage", ({ key }) => key === KEY && follow());
