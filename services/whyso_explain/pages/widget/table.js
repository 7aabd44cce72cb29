// An answer side by side: a column for each item, and a row for each aspect in order of importance.

import { h, picture } from "./dom.js";
import { finding, SIDES } from "./findings.js";
import { because } from "./reasons.js";

export function table(showing, actions) {
  const { say, answer } = showing;
  const row = (heading, cell) =>
    h("tr", h("th", { scope: "row" }, heading), answer.items.map((item) => h("td", cell(item))));
  const column = (item) =>
    h("th", { scope: "col" }, picture(item.attributes.image), showing.link(item), showing.facts(item));
  return h(
    "div.table",
    { tabindex: 0, role: "group", "aria-labelledby": "heading" },
    h(
      "table",
      { "--columns": answer.items.length },
      h("thead", h("tr", h("td"), answer.items.map(column))),
      h(
        "tbody",
        answer.items.some((item) => item.reasons.length) && row(say("why"), (item) => because(item, say)),
        aspectsOf(answer).map(({ aspect, label }) => row(label, (item) => cell(item, aspect, showing))),
        h("tr", h("td"), answer.items.map((item) => h("td", actions(item)))),
      ),
    ),
  );
}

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
