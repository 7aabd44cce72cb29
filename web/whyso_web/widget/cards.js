// An answer as cards, in a grid or in one compact row. All of its items show, since "7 of 9" counts them.

import { h, picture } from "./dom.js";
import { findingLists } from "./findings.js";
import { because, gist } from "./reasons.js";

const MOST = { pros: 3, counts: 3, cons: 2 };
const MOST_IN_A_ROW = { pros: 1, counts: 1, cons: 1 };

export function cards(showing, actions) {
  const all = showing.answer.items.map((item) => card(item, showing, actions));
  const list = h(showing.isRow ? "ol.cards.row" : "ol.cards", { role: "list" }, all);
  showing.rest.fetchOnInterest(list);
  return list;
}

function card(item, showing, actions) {
  const findings = findingLists(item, showing, showing.isRow ? MOST_IN_A_ROW : MOST);
  // With no reviews to show, there is room for the strongest path.
  const hasRoom = !showing.isRow && !findings.length;
  const title = h("div.title", h("h3", showing.link(item)), showing.price(item));
  const image = picture(item.attributes.image, () => title.querySelector(".name").click());
  return h(
    "li.card",
    { part: "card", "data-item": item.item_id },
    h("div.head", image, title, showing.rating(item), showing.facts(item), showing.promotion(item)),
    h("div", because(item, showing), hasRoom && gist(item, showing), findings),
    h("div.foot", showing.button(item), actions(item)),
  );
}
