// An item's page: what it is, what its reviews say, a form to add one, and others like it.

import { causeOf, empty, field, form, loaded, oneAtATime, reviewsOf, starsField, titled } from "../console/parts.js";
import { request } from "../widget/api.js";
import { fill, h, picture, webAddress } from "../widget/dom.js";
import { factNames, valuesOf } from "../widget/facts.js";
import { money, spoken } from "../widget/strings.js";
import { publish, randomId } from "./author.js";
import { askConsent, element, recommendations } from "./consent.js";
import { compareBox } from "./shortlist.js";

export function itemPage(params) {
  return loaded("div.stack.loose", async () => {
    try {
      return page(await request("shop/item", { query: { id: params.get("id") ?? "" } }));
    } catch (error) {
      if (![404, 422].includes(error.status)) throw error;
      return [titled("No such item"), empty("It may have left the catalogue. ", h("a", { href: "/" }, "Browse the others"), ".")];
    }
  });
}

function page(item) {
  document.title = `${item.label} · Whyso demo`;
  const widget = recommendations({ viewing: item.item_id });
  const rating = h("p.quiet", reviewsOf(item));
  const reviews = element("whyso-reviews", { item: item.item_id, "onwhyso-load": ({ detail }) => fill(rating, reviewsOf(detail.answer)) });
  const url = webAddress(item.attributes.url);
  return [
    h(
      "div.about",
      picture(item.attributes.image),
      h(
        "div.stack",
        h("div.stack.tight", titled(item.label), h("div.row", rating, !item.available && h("p", "Unavailable"), compareBox(item), url && h("a", { href: url }, "Its own page"))),
        attributes(item),
      ),
    ),
    h("div.reviews", reviews, h("section.stack", h("h2", "Write a review"), reviewForm(item, widget, reviews))),
    widget,
  ];
}

function reviewForm({ item_id }, widget, reviews) {
  const status = h("p.small", { role: "status" });
  let draft = randomId();
  // What was published may since have been erased.
  reviews.addEventListener("whyso-load", ({ detail }) => {
    if (detail.answer.reviews < status.dataset.reviews) fill(status);
    status.dataset.reviews = detail.answer.reviews;
  });
  const send = async ({ text, rating }, written) => {
    if (!text.trim()) return fill(status, "Write a few words first.");
    fill(status, "Sending…");
    try {
      await customElements.whenDefined("whyso-recommendations"); // until then, the visitor's id is unknown
      const held = await publish({ item_id, text, rating: rating || null, draft }, widget.userId);
      written.reset();
      draft = randomId();
      fill(status, held ? `Published. ${countedAs(held)}` : "Your review is waiting its turn. Reload in a while.");
      reviews.refresh();
    } catch (error) {
      fill(status, `${causeOf(error)} It is safe to press Publish again.`);
    }
    askConsent();
  };
  return form(
    "form.panel.stack",
    oneAtATime(send),
    field("Your review", h("textarea", { name: "text", rows: 5, required: true })),
    h("div.row", starsField(), h("button.button.primary", "Publish")),
    status,
  );
}

function countedAs({ praises, criticises }) {
  const listed = (words, labels) => labels.length > 0 && `${words} ${new Intl.ListFormat("en-GB").format(labels)}`;
  const sides = [listed("praise for", praises), listed("a complaint about", criticises)].filter(Boolean);
  return sides.length ? `It counts as ${sides.join(", and as ")}.` : "It took no side on any aspect that this site follows.";
}

function attributes(item) {
  const value = (name) => (name === "price" && money(item.attributes.price, item.currency)) || valuesOf(item.attributes[name]).join(", ");
  const pair = (name) => h("div", h("dt.quiet.small", spoken(name)), h("dd", value(name)));
  const names = factNames(item.attributes);
  return names.length > 0 && h("dl.attributes", names.map(pair));
}
