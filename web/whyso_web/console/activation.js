// A user's recommendations. Choosing one picks out its paths in the drawing, and words them.

import { fill, h } from "../widget/dom.js";
import { percent } from "../widget/strings.js";
import { itemLink } from "./addresses.js";
import { graph } from "./graph.js";
import { distinctLabels } from "./parts.js";
import { countLink } from "./reviews.js";

export function activation(answer, drawing) {
  const { items } = answer;
  const labels = distinctLabels(items);
  const names = new Map(items.map(({ item_id }, place) => [item_id, `${place + 1}. ${labels.get(item_id)}`]));
  const detail = h("div.panel.stack", { "aria-live": "polite" });
  const choose = (itemId) => {
    const place = items.findIndex((item) => item.item_id === itemId);
    drawn.pickOut(itemId);
    fill(detail, h("h3", `${place + 1}. `, itemLink(itemId, items[place].label)), worded(items[place]));
  };
  const drawn = drawing.nodes.length ? graph(drawing, names, choose) : null;
  if (drawn) choose(items.find((item) => item.reasons[0]?.paths.length).item_id);
  const row = (item) => {
    const gist = item.strongest_link ?? item.reasons[0]?.brief ?? "A general suggestion: no click leads to it.";
    const link = h("p.small", itemLink(item.item_id, item.label));
    return h("details.listed", h("summary", h("strong", { dir: "auto" }, names.get(item.item_id)), " ", h("span.quiet.small", gist)), h("div.stack.tight", link, worded(item)));
  };
  const hint = "Read from left to right, and choose a recommendation to follow its paths. Dashed links are learned from clicks, and dotted ones are shared words.";
  return [drawn && h("div.stack.drawn", h("p.quiet.small", hint), drawn.element, detail), h("div.panel.lines", items.map(row))];
}

function worded(item) {
  const reason = ({ brief, energy, text }) =>
    h("li", h("strong", brief), " ", h("span.quiet.small", `${percent(energy / item.activation)} of why it is here`), text !== brief && h("p.small", text));
  const claim = (side, sign) => (found) => h("li.small", h(`span.tag.${side}`, `${sign} ${found.label}`), " ", countLink(found.text, item.item_id, { aspect: found.aspect, since: found.since }));
  const claims = [...item.pros.map(claim("positive", "+")), ...item.counts.map(claim("neutral", "")), ...item.cons.map(claim("negative", "−"))];
  return h("div.halves", h("ul.stack.tight", item.reasons.map(reason)), claims.length > 0 && h("ul.stack.tight", claims));
}
