// A category, the results of a search, or the whole range.

import { address, fill, h, heading } from "./dom.js";
import { say, site } from "./site.js";
import { list } from "./widgets.js";

export function browsePage(params) {
  const { q, filter, size, offset = 0 } = Object.fromEntries(params);
  const section = site.sections.find((each) => each.filter === filter);
  const filters = [section?.filter, size && `size:${size}`].filter(Boolean);
  const end = h("p.row.end");
  const showEnd = ({ detail: { answer } }) => {
    const { limit } = site.placements["demo-browse"];
    const next = address("/browse", { ...Object.fromEntries(params), offset: Number(offset) + limit });
    if (answer.items.length) fill(end, answer.items.length === limit && h("a.button", { href: next }, say("next")));
    else fill(end, say(Number(offset) ? "no_more" : "nothing_found"));
  };
  const words = q?.trim();
  const results = list("demo-browse", {
    searching: words || null,
    filter: JSON.stringify(filters),
    offset,
    heading: words ? null : say("best_first"),
    "onwhyso-load": showEnd,
  });
  const title = words ? say("search") : (section?.label ?? say("all"));
  return [h("div.stack", {}, heading(title), section?.sizes.length > 0 && sizeLinks(section, size)), results, end];
}

/** A size leaves only the products that have it in stock. */
function sizeLinks({ filter, sizes }, chosen) {
  const link = (text, size) => h("a.chip", { href: address("/browse", size ? { filter, size } : { filter }), "aria-current": size === chosen && "true" }, text);
  return h("p.row.sizes", {}, say("in_stock_in"), link(say("any_size")), sizes.map((size) => link(size, size)));
}
