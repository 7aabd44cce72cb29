// An answer side by side: a column for each item, and a row for each attribute and aspect.

import { h, picture } from "./dom.js";
import { factNames, valuesOf } from "./facts.js";
import { finding, SIDES } from "./findings.js";
import { because, hasReasons } from "./reasons.js";
import { spoken } from "./strings.js";

export function table(showing, actions) {
  const { say, answer } = showing;
  const row = (heading, cell) =>
    h("tr", h("th", { scope: "row" }, heading), answer.items.map((item) => h("td", cell(item))));
  const column = (item) =>
    h("th", { scope: "col" }, picture(item.attributes.image), showing.link(item), showing.facts(item, []));
  const attributes = showing.factNames ?? factNames(Object.assign({}, ...answer.items.map((item) => item.attributes)));
  const value = (item, name) => {
    const value = valuesOf(item.attributes[name]).join(", ");
    return value ? (say(`fact_${name}`, { value }) ?? value) : "–";
  };
  const buttons = answer.items.map(actions);
  return h(
    "div.table",
    { tabindex: 0, role: "group", "aria-labelledby": "heading" },
    h(
      "table",
      { "--columns": answer.items.length },
      h("thead", h("tr", h("td"), answer.items.map(column))),
      h(
        "tbody",
        answer.items.some(hasReasons) && row(say("why"), (item) => because(item, say)),
        attributes.map((name) => row(say(`name_${name}`) ?? spoken(name), (item) => value(item, name))),
        aspectsOf(answer).map(({ aspect, label }) => row(label, (item) => cell(item, aspect, showing))),
        buttons.some((box) => box.firstChild) && h("tr", h("td"), buttons.map((box) => h("td", box))),
      ),
    ),
  );
}

/** In order of importance. */
function aspectsOf(answer) {
  const all = answer.items.flatMap((item) => SIDES.flatMap((side) => item[side]));
  return [...new Map(all.map((found) => [found.aspect, found])).values()].sort((a, b) => b.importance - a.importance);
}

function cell(item, aspect, showing) {
  for (const side of SIDES) {
    const found = item[side].find((found) => found.aspect === aspect);
    if (found) return finding(found, side, showing);
  }
  return h("span.none", showing.say("no_finding"));
}
