// The menu of the kinds of list, which Whyso names.

import { h } from "../widget/dom.js";
import { ask } from "./owner.js";
import { field } from "./parts.js";

export async function kindField(chosen) {
  const { titles } = await ask("console/kinds");
  const options = Object.entries(titles).map(([value, title]) => h("option", { value, selected: value === chosen }, title));
  return field("Kind of list", h("select", { name: "kind" }, options));
}
