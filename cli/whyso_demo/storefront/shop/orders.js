// The customer's orders, each line with its refund. Your shop has a database for them; the demo has the browser.

import { address, fill, h, heading, picture } from "./dom.js";
import { showEarnings } from "./header.js";
import { attempt, keep, money, post, recall, say, site } from "./site.js";

/** Those of an earlier run of the demo are left out, since its data has gone. */
const receipts = () => (recall("orders") ?? []).filter((order) => order.data_id === site.data_id);

export const keepReceipt = (order) => keep("orders", [{ ...order, data_id: site.data_id, time: Date.now() }, ...receipts()]);

export function ordersPage() {
  const orders = h("div.stack");
  const show = () => {
    const panels = receipts().map((order) => orderPanel(order, show));
    fill(orders, panels.length ? panels : h("p", {}, say("no_orders")));
  };
  show();
  return [heading(say("orders")), orders];
}

function orderPanel(order, showAgain) {
  const status = h("p", { role: "alert" });
  const row = (line) => {
    const onclick = ({ target }) => attempt(target, status, () => refund(order, line).then(showAgain));
    return lineRow(line, h("span.quiet", {}, `× ${line.quantity}`), line.is_refunded ? h("span.warning", {}, say("refunded")) : h("button.button", { onclick }, say("refund")));
  };
  const paid = order.lines.reduce((sum, line) => sum + (line.is_refunded ? 0 : line.price * line.quantity), 0);
  const time = new Date(order.time).toLocaleString(site.language, { dateStyle: "medium", timeStyle: "short" });
  return h(
    "section.panel.stack",
    {},
    h("h2", {}, say("order_of", { time })),
    h("ul.lines", {}, order.lines.map(row)),
    h("p.price.row.end", {}, say("paid", { amount: money(paid, order.lines[0].currency) })),
    status,
  );
}

async function refund({ order_id, market }, { variant_id, quantity }) {
  await post("refunds", { order_id, market, variant_id, quantity });
  const orders = receipts();
  const { lines } = orders.find((order) => order.order_id === order_id);
  lines.find((line) => line.variant_id === variant_id).is_refunded = true;
  keep("orders", orders);
  showEarnings();
}

/** A line of an order or of the cart. */
export function lineRow(line, quantity, action) {
  const name = h("a", { href: address("/item", { id: line.item_id }) }, line.label);
  return h(
    "li.row",
    {},
    picture(line.image),
    h("p.name", {}, name, line.size && h("span.quiet", {}, `${say("size")} ${line.size}`)),
    quantity,
    line.available && h("strong", {}, money(line.price * line.quantity, line.currency)),
    action,
  );
}
