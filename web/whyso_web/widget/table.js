// An answer side by side: a column for each item, and a row for each attribute and aspect.

import { h, picture } from "./dom.js";
import { factNames, valuesOf } from "./facts.js";
import { finding, SIDES } from "./findings.js";
import { because, hasReasons, isExplained } from "./reasons.js";
import { spoken } from "./strings.js";
import { visitor } from "./visitor.js";

const FIT_A_PHONE = 3;
const MOST_CASES = 12; // each costs a request

/** Each item's aspects by its id, for the cells that hold no pro or con. The table can do without. */
export async function casesOf(answer) {
  const items = isExplained(answer) ? answer.items : [];
  const read = async ({ item_id, reviews }) => [item_id, reviews ? (await visitor.caseOf({ item_id, market: answer.market })).aspects : []];
  return new Map(items.length > MOST_CASES ? [] : await Promise.all(items.map(read)).catch(() => []));
}

export function table(showing, actions, cases) {
  const { say, answer } = showing;
  const row = (heading, cell) =>
    h("tr", h("th", { scope: "row" }, heading), answer.items.map((item) => h("td", cell(item))));
  const column = (item) =>
    h("th", { scope: "col" }, picture(item.attributes.image), showing.link(item), showing.rating(item), showing.promotion(item));
  const attributes = showing.factNames ?? factNames(Object.assign({}, ...answer.items.map((item) => item.attributes)));
  const value = (item, name) => {
    const value = valuesOf(item.attributes[name]).join(", ");
    return (name === "price" && showing.priceText(item)) || (value ? (say(`fact_${name}`, { value }) ?? value) : "–");
  };
  return h(
    answer.items.length > FIT_A_PHONE ? "div.table.wide" : "div.table",
    { tabindex: 0, role: "group", "aria-labelledby": "heading" },
    h(
      "table",
      { "--columns": answer.items.length },
      h("thead", h("tr", h("td"), answer.items.map(column))),
      h(
        "tbody",
        answer.items.some(hasReasons) && row(say("why"), (item) => because(item, showing)),
        attributes.map((name) => row(say(`name_${name}`) ?? spoken(name), (item) => value(item, name))),
        aspectsOf(answer).map(({ aspect, label }) => row(label, (item) => cell(item, aspect, showing, cases.get(item.item_id)))),
        h("tr.foot", h("td"), answer.items.map((item) => h("td", showing.button(item), actions(item)))),
      ),
    ),
  );
}

/** In order of importance. */
function aspectsOf(answer) {
  const all = answer.items.flatMap((item) => SIDES.flatMap((side) => item[side]));
  return [...new Map(all.map((found) => [found.aspect, found])).values()].sort((a, b) => b.importance - a.importance);
}

function cell(item, aspect, showing, itsCase) {
  for (const side of SIDES) {
    const found = item[side].find((found) => found.aspect === aspect);
    if (found) return finding(found, side, item, showing);
  }
  const votes = itsCase?.find((votes) => votes.aspect === aspect && votes.sentiment !== null);
  if (itsCase && !votes) return h("span.none", showing.say("no_opinion"));
  // An answer without cons may be a site's choice to hide them, so it gets no mostly negative count either.
  const mayShow = votes && (votes.sentiment >= 0.5 || showing.answer.items.some((other) => other.cons.length));
  return mayShow ? finding({ ...votes, quotes: [] }, "counts", item, showing) : h("span.none", showing.say("no_finding"));
}
