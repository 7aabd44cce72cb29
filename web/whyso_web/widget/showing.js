// One answer as a widget shows it: what its cards, findings and dialogs all need.

import { slotOf } from "./buttons.js";
import { h, webAddress } from "./dom.js";
import { factsOf, ratingOf } from "./facts.js";
import { listOf } from "./options.js";
import { Rest } from "./rest.js";
import { money } from "./strings.js";
import { trackClick, trackImpression } from "./tracking.js";

export class Showing {
  #widget;

  /** `query` is the request that gave `answer`. */
  constructor(widget, query, answer, say) {
    this.#widget = widget;
    this.say = say;
    this.answer = answer;
    this.items = new Map(answer.items.map((item) => [item.item_id, item]));
    this.rest = new Rest(query, answer, say, () => widget.refresh());
    this.isBoughtTogether = (answer.kind ?? query.body?.kind) === "bought_together";
    this.isSearch = query.topic === "search";
    this.isRow = widget.getAttribute("layout") === "row";
    this.currency = widget.getAttribute("currency") || answer.currency;
    /** The attributes that the page chose to show, if it did. */
    this.factNames = listOf(widget, "facts");
  }

  /** The item's name as a link or, if it has no address, as a button. */
  link(item) {
    const template = this.#widget.getAttribute("item-url");
    const href = webAddress(template?.replaceAll("{id}", encodeURIComponent(item.item_id)) ?? item.attributes.url);
    const onclick = (event) => this.#select(item, event);
    const onauxclick = (event) => event.button === 1 && this.#track(item);
    return href
      ? h("a.name", { href, onclick, onauxclick, dir: "auto" }, item.label)
      : h("button.name", { onclick, dir: "auto" }, item.label);
  }

  /** The place for the page's own button. Pressing that counts as a click on the item. */
  button(item) {
    const onclick = (event) => event.target.closest("a, button, input[type=submit]") && this.#track(item);
    return h("slot", { name: slotOf(item), onclick });
  }

  /** Null if the currency is unknown or the page words prices itself. The price is then one of the facts. */
  priceText({ attributes }) {
    const isWanted = (this.factNames?.includes("price") ?? true) && this.say("fact_price") === undefined;
    return isWanted ? money(attributes.price, this.currency, this.say.locale) : null;
  }

  price(item) {
    const text = this.priceText(item);
    return text && h("p.price", { part: "price" }, text);
  }

  promotion(item) {
    return item.promoted && h("p.promoted", this.say("promoted"));
  }

  rating(item) {
    return ratingOf(item, this.say);
  }

  facts(item) {
    const attributes = this.priceText(item) ? { ...item.attributes, price: null } : item.attributes;
    const facts = factsOf(attributes, this.factNames, this.say);
    return facts.length > 0 && h("p.facts", facts.join(" · "));
  }

  #track(item) {
    const { recommendation_id } = this.answer;
    // Whoever clicks has seen the list, however briefly.
    if (this.#widget.hasAttribute("placement")) trackImpression(recommendation_id);
    trackClick(item.item_id, recommendation_id);
  }

  #select(item, click) {
    this.#track(item);
    const detail = { item_id: item.item_id, item, recommendation_id: this.answer.recommendation_id };
    const event = new CustomEvent("whyso-select", { detail, bubbles: true, composed: true, cancelable: true });
    if (!this.#widget.dispatchEvent(event)) click.preventDefault();
    click.target.closest("dialog")?.close();
  }
}
