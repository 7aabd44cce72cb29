// The site asks for consent, and tells the widget. Whyso itself never asks.

import { fill, h } from "../widget/dom.js";

const KEY = "shop-consent";

/** A widget that knows the visitor's answer, and where this site's items are. */
export function recommendations(attributes) {
  return h("whyso-recommendations", { "item-url": "/item?id={id}", consent: localStorage.getItem(KEY), ...attributes });
}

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
  fill(
    document.querySelector("footer"),
    answer === "true"
      ? h("p", "Suggestions follow what you view. ", button("button.link", "Stop personalising", "false"))
      : h("p", "Nothing you view is tracked. ", button("button.link", "Personalise", "true")),
  );
}

function choose(consent) {
  localStorage.setItem(KEY, consent);
  for (const widget of document.querySelectorAll("whyso-recommendations")) widget.setAttribute("consent", consent);
  askConsent();
  document.querySelector("h1")?.focus({ preventScroll: true });
}
