// The line under an item's name: "Lisbon · Alfama · Price 118".

import { speaker, spoken } from "./strings.js";

const SHOWN = 3;
const FROM_A_LIST = 2;

/** `names` chooses the attributes. By default, single values come first, then lists. */
export function factsOf(attributes, names = null, say = speaker()) {
  const isList = (name) => Array.isArray(attributes[name]);
  const usual = Object.keys(attributes)
    .filter((name) => !["url", "image"].includes(name))
    .sort((one, other) => isList(one) - isList(other));
  const facts = (names ?? usual).map((name) => fact(name, attributes[name], say)).filter(Boolean);
  return facts.slice(0, names?.length ?? SHOWN);
}

function fact(name, attribute, say) {
  const values = [attribute].flat().filter((value) => ["string", "number"].includes(typeof value));
  const value = values.slice(0, FROM_A_LIST).join(", ");
  if (!value) return null;
  // A bare number says nothing without its name.
  return say(`fact_${name}`, { value }) ?? (Number.isNaN(Number(value)) ? value : `${spoken(name)} ${value}`);
}
