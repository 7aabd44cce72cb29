// The form in which a customer writes their review of a product, or edits it.

import { showConsent } from "./consent.js";
import { customerId, knownId } from "./customer.js";
import { address, fill, h } from "./dom.js";
import { attempt, post, say, site } from "./site.js";

/** `reviews` is the <whyso-reviews> that shows the new counts. */
export function reviewForm(itemId, reviews) {
  const text = h("textarea", { rows: 4, required: true, placeholder: say("review_example") });
  const rating = h("select", {}, [5, 4, 3, 2, 1].map((stars) => h("option", { value: stars }, say("stars", { stars }))));
  const button = h("button.button.primary", {}, say("publish"));
  const status = h("p", { role: "status" });

  const publish = async () => {
    if (!text.value.trim()) return fill(status, say("write_first"));
    const review = { user_id: await customerId(), item_id: itemId, text: text.value, rating: Number(rating.value) };
    const held = await post(address("reviews", { language: site.language }), review);
    fill(status, say("published"), held && votesInWords(held));
    fill(button, say("update"));
    showConsent();
    for (const widget of [reviews, ...document.querySelectorAll("whyso-recommendations")]) widget.refresh();
  };
  const showOwnReview = async () => {
    const userId = await knownId();
    const own = userId && (await post("own-review", { user_id: userId, item_id: itemId }));
    if (!own || text.value) return;
    text.value = own.text;
    rating.value = own.rating;
    fill(button, say("update"));
  };
  showOwnReview().catch(console.warn);
  // The widget's "Your data" may erase the review.
  let count = 0;
  reviews.addEventListener("whyso-load", ({ detail: { answer } }) => {
    if (answer.reviews < count) fill(status);
    count = answer.reviews;
  });

  const onsubmit = (event) => {
    event.preventDefault();
    attempt(button, status, publish);
  };
  return h(
    "form.panel.stack",
    { onsubmit },
    h("label", {}, say("your_review"), text),
    site.is_sample && h("p.quiet", {}, say("english_only")),
    h("div.row", {}, h("label.row", {}, say("rating"), rating), button),
    status,
  );
}

function votesInWords({ praises, criticises }) {
  const sentence = (name, labels) => labels.length > 0 && ` ${say(name, { aspects: new Intl.ListFormat(site.language).format(labels) })}`;
  return praises.length + criticises.length ? [sentence("praises", praises), sentence("criticises", criticises)] : ` ${say("no_votes")}`;
}
