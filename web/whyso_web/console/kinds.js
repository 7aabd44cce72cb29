// The menu of the kinds of list, which Whyso names.

import { ask } from "./owner.js";
import { field, menu } from "./parts.js";

export async function kindField(chosen) {
  const { titles } = await ask("console/kinds");
  return field("Kind of list", menu("kind", titles, chosen));
}
