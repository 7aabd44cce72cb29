// Each store's webhooks: when they last came, what became of them, and what is wrong.

import { h } from "../widget/dom.js";

const PLATFORMS = { shopify: "Shopify", woocommerce: "WooCommerce" };

const moment = (time) => h("time", { datetime: time }, new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }));

export function sourcesOf({ sources }) {
  return sources.length > 0 && h("section.stack", h("h2", "Webhooks"), sources.map(sourcePanel));
}

function sourcePanel(source) {
  const name = PLATFORMS[source.platform] + (source.market ? `, market ${source.market}` : "");
  const state = source.problem ? [h("span.tag.negative", "Look into it"), ` ${source.problem}.`] : h("span.tag.positive", "✓ Arriving");
  const counts = [
    [source.accepted, "accepted"],
    [source.ignored, "not needed"],
    [source.refused, "refused"],
    [source.unsigned, "with a wrong signature"],
  ];
  const topics = Object.entries(source.topics).map(([topic, time]) => h("li", h("code", topic), " ", moment(time)));
  const refusals = source.refusals.map(({ time, topic, reason }) => h("li", h("code", topic), " ", moment(time), `: ${reason}`));
  return h(
    "div.panel.stack.tight",
    h("h3", name),
    h("p", state),
    h("p.quiet", "Deliveries: ", counts.map(([count, what]) => `${count.toLocaleString()} ${what}`).join(", "), "."),
    topics.length > 0 && [h("strong", "Last delivery of each topic"), h("ul", topics)],
    refusals.length > 0 && [h("strong", "Latest refusals"), h("ul", refusals)],
  );
}
