// <whyso-reviews>: what one item's reviews say, aspect by aspect, and the way from a complaint to better items.

import { h } from "./dom.js";
import { ratingOf } from "./facts.js";
import { key, quoted, votesOf } from "./findings.js";
import { Frame } from "./frame.js";
import { listOf, LOOK_ATTRIBUTES } from "./options.js";
import { percent } from "./strings.js";
import { visitor } from "./visitor.js";

const SHOWN = 8;
const ALTERNATIVES = 4;
const SIGNS = {
  praised: { side: "pros", mark: "✓", tone: "good", meaning: "sign_praised" },
  mixed: { side: "counts", mark: "±", tone: "plain", meaning: "sign_mixed" },
  criticised: { side: "cons", mark: "−", tone: "bad", meaning: "sign_criticised" },
  few: { side: "counts", mark: "·", tone: "plain", meaning: "sign_few" },
};

/** It follows the recent votes, as the summary does. */
const signOf = ({ recent, opinion }) => SIGNS[recent?.opinion ?? opinion ?? "few"];

export class Reviews extends HTMLElement {
  static observedAttributes = [...LOOK_ATTRIBUTES, "item", "since", "until", "heading"];

  #frame = new Frame(this);
  #refresh = () => this.refresh();

  connectedCallback() {
    visitor.addEventListener("erase", this.#refresh); // their reviews have gone too
    this.refresh();
  }

  disconnectedCallback() {
    visitor.removeEventListener("erase", this.#refresh);
  }

  attributeChangedCallback(name, old, value) {
    if (old !== value) this.refresh();
  }

  /** Asks again. */
  refresh() {
    const frame = this.#frame;
    return frame.load(async () => {
      const { say } = frame;
      const [item_id, market, since, until, heading] = ["item", "market", "since", "until", "heading"].map((name) => this.getAttribute(name) || null);
      frame.heading.textContent = heading ?? say("heading_reviews");
      frame.showLoading();
      const answer = await visitor.caseOf({ item_id, market, since, until, detail: "full", language: say.locale?.baseName });
      return () => {
        if (answer.reviews) frame.show("ready", this.#panel(answer, say));
        else frame.show("empty", h("p.state", say("no_reviews")));
        frame.tell("whyso-load", { answer });
      };
    }, "reviews_failed");
  }

  #panel(answer, say) {
    const judged = answer.aspects.filter(({ sentiment }) => sentiment !== null);
    const signs = Object.values(SIGNS).filter((sign) => judged.map(signOf).includes(sign));
    const rows = judged.map((aspect) => this.#row(aspect, answer, say));
    const rest = rows.splice(SHOWN);
    return [
      h(
        "div.case",
        { part: "card" },
        h("div.overall", ratingOf(answer, say), answer.summary && h("p", { part: "summary" }, answer.summary)),
        rows,
        rest.length > 0 && h("details.rest", h("summary.link", say("more_aspects", { count: rest.length })), rest),
      ),
      rows.length > 0 && h("p.note", key(signs, say), say("bars")),
    ];
  }

  /** The bar and the counts are of all votes. */
  #row(aspect, answer, say) {
    const { side, mark } = signOf(aspect);
    let offering;
    const ontoggle = ({ target }) => (offering ??= aspect.negative > 0 && this.#offerAlternatives(target.lastChild, aspect, answer, say));
    const quotes = (polarity, selector, heading) => {
      const found = aspect.quotes.filter((quote) => quote.polarity === polarity);
      return found.length > 0 && h(selector, h("h3", say(heading)), found.map((quote) => quoted(quote, say)));
    };
    return h(
      `details.topic.${side}`,
      { ontoggle },
      h(
        "summary",
        h("span.mark", { "aria-hidden": "true" }, mark),
        h("span.aspect", aspect.label),
        h("span.votes", say("votes", aspect)),
        h("span.bar", { "--share": aspect.sentiment }),
        h("span.percent", percent(aspect.sentiment, say.locale)),
      ),
      h(
        "div.opened",
        h("p.quiet", aspect.text, aspect.recent && [" ", h("span.lately", votesOf(aspect.recent, say), ".")]),
        h("div.sides", quotes("positive", "div.pros", "praise"), quotes("negative", "div.cons", "complaints")),
      ),
    );
  }

  /** Adds the button to an opened row, if it would find anything. */
  async #offerAlternatives(opened, aspect, answer, say) {
    try {
      const filter = listOf(this, "filter") ?? undefined;
      const market = this.getAttribute("market") || undefined;
      const query = { like: [answer.item_id], better_at: aspect.aspect, filter, market, limit: 1, detail: "brief" };
      const { items } = await visitor.read("v1/recommendations", query);
      if (items.length) opened.append(this.#alternatives(aspect, answer, say));
    } catch (error) {
      console.warn("Whyso did not say whether another item does better:", error);
    }
  }

  /** A button that gives way to the items which reviewers rate higher on the aspect. */
  #alternatives({ aspect, label }, { item_id }, say) {
    const onclick = ({ target }) => {
      const handedOn = Object.fromEntries([...LOOK_ATTRIBUTES, "filter"].map((name) => [name, this.getAttribute(name)]));
      const keepInside = (event) => event.stopPropagation();
      const list = h("whyso-recommendations.better", {
        ...handedOn,
        language: say.locale,
        like: JSON.stringify([item_id]),
        "better-at": aspect,
        limit: ALTERNATIVES,
        layout: "row",
        heading: say("alternatives_worse", { aspect: label }),
        tabindex: -1,
        "onwhyso-load": keepInside,
        "onwhyso-error": keepInside,
      });
      target.replaceWith(list);
      list.focus({ preventScroll: true });
    };
    return h("button.link", { onclick }, say("find_better"));
  }
}
