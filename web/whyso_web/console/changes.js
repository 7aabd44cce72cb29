// All that the owner has changed for everyone, each with the way back.

import { h } from "../widget/dom.js";
import { spoken } from "../widget/strings.js";
import { action } from "./actions.js";
import { ask } from "./owner.js";
import { empty, loaded, titled } from "./parts.js";
import { pageOf, reviewList } from "./reviews.js";

export function changesView({ offset }) {
  const overruled = async () => {
    const page = await pageOf({ overruled: true, offset });
    return page.reviews.length ? reviewList(page, "changes", { offset }) : empty("None. You can correct a review or hide its quotes wherever it is listed.");
  };
  return [
    titled("Your changes", "What you have ruled out, corrected or hidden for all shoppers."),
    h("section.stack", h("h2", "Rules for all lists"), loaded("div.stack", rules)),
    h("section.stack", h("h2", "Corrected reviews and hidden quotes"), loaded("div.stack", overruled)),
  ];
}

/** One of the site's stops, with the way to lift it. */
export function stopRow({ stop, text }) {
  return ruleRow(text, { unstop: stop }, { stop });
}

async function rules() {
  const { stops, weights } = await ask("console/choices");
  const weightRow = (weight) =>
    ruleRow(`${spoken(weight.aspect ?? weight.relation)} counts ${weight.factor} times`, { weight: { ...weight, factor: 1 } }, { weight });
  const rows = [...stops.map(stopRow), ...weights.map(weightRow)];
  return rows.length ? h("ul.panel.lines", rows) : empty("None. You can stop recommending an item from its page.");
}

function ruleRow(text, lifting, making) {
  const lift = action("button.link", "Lift this rule", {
    about: text,
    event: { event: "site_feedback", ...lifting },
    undo: { event: "site_feedback", ...making },
    told: `Lifted: ${text}.`,
  });
  return h("li", h("span", { dir: "auto" }, text), lift);
}
