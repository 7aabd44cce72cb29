// The activation graph, as the server laid it out: boxes of text over a picture of the links.

import { h, svg } from "../widget/dom.js";
import { spoken } from "../widget/strings.js";

const STROKES = { viewed_together: ".learned", bought_together: ".learned", shared_words: ".words" };
const BOX = 0.66; // of a column's width; the links cross the rest

/** Gives the element, and `pickOut(itemId)`, which marks the paths to one recommendation. `names` are by item id. */
export function graph({ nodes, links }, names, choose) {
  const last = Math.max(...nodes.map((node) => node.column));
  const width = last + BOX;
  const rows = Math.max(...nodes.map((node) => node.row)) + 1;

  const items = nodes.filter(({ name }) => name.startsWith("item:"));
  const isShared = (node) => items.includes(node) && items.some(({ label, name }) => label === node.label && name !== node.name);
  const box = (node) => {
    const place = { "--left": node.column / width, "--row": node.row, title: `${node.label} (${node.name})` };
    if (node.column === last) {
      const [itemId] = node.leads_to;
      return h("button.node.end", { ...place, onclick: () => choose(itemId) }, names.get(itemId));
    }
    if (node.lane) return h(`span.lane${STROKES[node.lane] ?? ""}`, place);
    const type = node.name.split(":")[0];
    return h(node.column ? "span.node" : "span.node.start", place, type !== "item" && h("span.type", type === "query" ? "Search " : `${spoken(type)} `), node.label, isShared(node) && ` (${node.name.slice(type.length + 1)})`);
  };
  const curve = (link) => {
    const [from, to] = [nodes[link.source], nodes[link.target]];
    const [x1, y1, x2, y2] = [from.column + BOX, from.row + 0.5, to.column, to.row + 0.5];
    const d = `M${x1} ${y1} C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`;
    return svg(`path${STROKES[link.relation] ?? ""}`, { d });
  };
  const boxes = nodes.map((node) => [node, box(node)]);
  const curves = links.map((link) => [link, curve(link)]);
  const lines = svg("svg", { viewBox: `0 0 ${width} ${rows}`, preserveAspectRatio: "none", "aria-hidden": "true" }, curves.map(([, path]) => path));
  const sizes = { "--rows": rows, "--columns": last + 1, "--box": BOX / width };

  return {
    element: h("div.panel.drawing", { role: "group", "aria-label": "The paths to each recommendation" }, h("div.graph", sizes, lines, boxes.map(([, element]) => element))),
    pickOut(itemId) {
      for (const [part, element] of [...boxes, ...curves]) {
        const isOn = part.leads_to.includes(itemId);
        element.classList.toggle("on", isOn);
        if (element.matches("button")) element.ariaPressed = String(isOn);
        // In a picture, the last one drawn is on top.
        if (isOn && element.matches("path")) lines.append(element);
      }
    },
  };
}
