// The cart, which the browser keeps, and the checkout. It holds no prices, so it can move between markets.

import { customerId } from "./customer.js";
import { fill, h, heading } from "./dom.js";
import { showCartCount } from "./header.js";
import { keepReceipt, lineRow } from "./orders.js";
import { attempt, get, keep, money, post, recall, say, site } from "./site.js";
import { list, visitor } from "./widgets.js";

const MOST_UNITS = 99;
const cartLines = () => recall("cart") ?? [];

/** A changed cart is another order. */
function keepCart(lines) {
  keep("cart", lines.length ? lines : null);
  keep("next-order", null);
  showCartCount();
}

export async function addToCart({ id, label }, variantId) {
  const { userId } = await visitor();
  if (userId) await post("cart", { user_id: userId, variant_id: variantId });
  const lines = cartLines();
  const held = lines.find((line) => line.variant_id === variantId);
  if (held) held.quantity = Math.min(held.quantity + 1, MOST_UNITS);
  keepCart(held ? lines : [...lines, { item_id: id, variant_id: variantId, label, quantity: 1 }]);
}

export async function cartPage() {
  const itemIds = [...new Set(cartLines().map((line) => line.item_id))];
  const empty = h("p", {}, say("empty_cart"), " ", h("a", { href: "/browse" }, say("browse_others")));
  if (!itemIds.length) return [heading(say("cart")), empty];
  const products = await get("products", [["market", site.market], ...itemIds.map((id) => ["id", id])]);
  const contents = h("div.panel.stack");
  const together = list("demo-cart", { layout: "row" });

  const setQuantity = ({ variant_id }, quantity) => {
    const changed = cartLines().map((line) => (line.variant_id === variant_id ? { ...line, quantity } : line));
    keepCart(changed.filter((line) => line.quantity > 0));
    show();
  };
  const show = () => {
    const lines = cartLines().map((line) => offered(line, products));
    const forSale = lines.filter((line) => line.available);
    fill(contents, lines.length ? [h("ul.lines", {}, lines.map((line) => cartRow(line, setQuantity))), forSale.length > 0 && checkout(forSale)] : empty);
    together.setAttribute("like", JSON.stringify(forSale.map((line) => line.item_id)));
  };
  show();
  return [heading(say("cart")), contents, together];
}

/** A line with its name, size and price in this market. Without `available`, it cannot be bought here. */
function offered(line, products) {
  const product = products.find(({ id }) => id === line.item_id);
  const variant = product?.variants.find(({ id }) => id === line.variant_id);
  if (!variant) return line;
  return { ...line, label: product.label, image: product.image, currency: product.currency, size: variant.size, price: variant.price, available: variant.available };
}

function cartRow(line, setQuantity) {
  const onchange = ({ target }) => target.reportValidity() && setQuantity(line, target.valueAsNumber);
  const quantity = h("input", { type: "number", min: 1, max: MOST_UNITS, required: true, value: line.quantity, "aria-label": say("quantity"), onchange });
  const remove = h("button.link", { onclick: () => setQuantity(line, 0) }, say("remove"));
  return lineRow(line, line.available ? quantity : h("span.warning", {}, say("left_out")), remove);
}

function checkout(lines) {
  const total = lines.reduce((sum, line) => sum + line.price * line.quantity, 0);
  const status = h("p", { role: "alert" });
  const button = h("button.button.primary", { onclick: () => attempt(button, status, () => buy(lines)) }, say("buy"));
  return [h("div.row.end", {}, h("p.quiet", {}, say("no_payment")), h("p.price", {}, say("total", { amount: money(total, lines[0].currency) })), button), status];
}

async function buy(lines) {
  if (recall("next-order")?.market !== site.market) keep("next-order", { order_id: crypto.randomUUID(), market: site.market });
  const order = recall("next-order");
  const bought = lines.map(({ item_id, variant_id, quantity }) => ({ item_id, variant_id, quantity }));
  const prices = await post("orders", { ...order, user_id: await customerId(), lines: bought });
  keepReceipt({ ...order, lines: lines.map((line, place) => ({ ...line, price: prices[place] })) });
  keepCart(cartLines().filter((line) => !bought.some(({ variant_id }) => variant_id === line.variant_id)));
  location.assign("/orders");
}
