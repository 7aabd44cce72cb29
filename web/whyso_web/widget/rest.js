// What a brief answer leaves out: paths, quotes, alternatives and feedback choices. It is fetched once for all cards.

import { fill, h } from "./dom.js";
import { visitor } from "./visitor.js";

export class Rest {
  #path;
  #body;
  #say;
  #refresh;
  #asking = null;
  /** The whole items by id, once they have come. */
  #items = null;
  #waitingParts = [];

  /** `query` is the request that gave `answer`. `refresh` replaces the list. */
  constructor({ path, body }, answer, say, refresh) {
    this.#path = path;
    this.#body = body && forSameItems(body, answer);
    this.#say = say;
    this.#refresh = refresh;
    if (body?.detail !== "brief") this.#take(answer);
  }

  /** Fetches when something in the element is first pointed at, focused or opened. After a failure, the last two try again. */
  fetchOnInterest(element) {
    const fetchOnce = () => (this.#asking ??= this.#fetch());
    element.addEventListener("pointerover", fetchOnce, { once: true });
    for (const type of ["focusin", "click", "toggle"]) element.addEventListener(type, fetchOnce, { capture: true });
  }

  /**
   * An element that shows what `build` makes of the whole item, as soon as that has come.
   * `build` gets undefined for an item that the list could no longer hold.
   */
  part(item, build) {
    const element = h("div");
    const show = () => fill(element, build(this.#items.get(item.item_id)));
    if (this.#items) return show();
    this.#waitingParts.push({ element, show });
    return fill(element, this.#status("loading"));
  }

  /** Stands in for a part that would no longer agree with its card. */
  outdated() {
    const onclick = ({ target }) => {
      target.closest("dialog")?.close();
      this.#refresh();
    };
    return h("p.quiet.outdated", this.#say("outdated"), " ", h("button.link", { onclick }, this.#say("update")));
  }

  async #fetch() {
    for (const { element } of this.#waitingParts) fill(element, this.#status("loading"));
    try {
      this.#take(await visitor.read(this.#path, this.#body));
    } catch (error) {
      console.warn("Whyso did not give the rest of its answer:", error);
      for (const { element } of this.#waitingParts) fill(element, this.#status("more_failed"));
      this.#asking = null;
    }
  }

  /** Only the items are taken. Clicks and the impression stay with the first answer's `recommendation_id`. */
  #take({ items }) {
    this.#items = new Map(items.map((item) => [item.item_id, item]));
    for (const { show } of this.#waitingParts.splice(0)) show();
  }

  #status(name) {
    return h("p.quiet", { role: "status" }, this.#say(name));
  }
}

/** The request again, held to the items that are shown: a click in the meantime would otherwise choose others. */
function forSameItems(body, { items }) {
  // The detail is named, since a placement may have one of its own.
  const again = { ...body, detail: "compelling", follow_up: true };
  if (body.item_id) return again;
  return { ...again, candidate: items.map((item) => item.item_id), limit: items.length, offset: 0, include_seen: true };
}
