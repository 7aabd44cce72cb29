// What the miner makes of a pasted review.

import { fill, h } from "../widget/dom.js";
import { ask } from "./owner.js";
import { counted, empty, field, form, load, quote, starsField, titled } from "./parts.js";

export function minerView() {
  const result = h("div.stack", { "aria-live": "polite" }, empty("Paste a review to see its opinions here."));
  const mine = ({ text, rating }) =>
    load(fill(result), async () => trial(await ask("console/mine", { body: { text, rating: rating || null } })));
  return [
    titled("Try a review", "See which topics a review speaks of, and how it would count. Nothing is stored."),
    h(
      "div.halves",
      form(
        "form.stack",
        mine,
        field("Review", h("textarea", { name: "text", rows: 10, required: true })),
        h("div.row", starsField(), h("button.button.primary", "Read it")),
      ),
      result,
    ),
  ];
}

function trial({ aspects, foreign }) {
  if (foreign && !aspects.length) return empty("This does not look like English, and no opinion was found in it. Its rating would still count.");
  if (!aspects.length) return empty("It mentions none of your shop's topics. Add its words to the domain file, or run ", h("code", "whyso learn"), ".");
  return h("ul.panel.lines", aspects.map(aspect));
}

function aspect(tried) {
  const votes = ["positive", "negative", "neutral"]
    .filter((side) => tried[side])
    .map((side) => [" ", h(`span.tag.${side}`, counted(tried[side], `${side} vote`))]);
  const quotedIn = ({ quote }) => tried.quotes.find((text) => quote.includes(text));
  const mention = (mention) => {
    const text = quotedIn(mention);
    if (!text) return quote(mention.polarity, mention.quote);
    const [before, ...after] = mention.quote.split(text);
    return quote(mention.polarity, [before, h("mark", text), after.join(text)], " ", h("span.tag.neutral", "Would be quoted"));
  };
  const others = tried.quotes.filter((text) => !tried.mentions.some((mention) => quotedIn(mention) === text));
  return h(
    "li",
    h(
      "div.stack.tight",
      h("p", h("strong", tried.label), votes),
      h("ul.stack.tight", tried.mentions.map(mention)),
      others.map((text) => h("p.quiet.small", "Would be quoted as ", h("q", h("mark", text)))),
      !tried.quotes.length && h("p.quiet.small", "Would not be quoted."),
    ),
  );
}
