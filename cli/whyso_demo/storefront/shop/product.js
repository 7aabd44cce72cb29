// A product's page: its sizes, what its reviews say, the customer's own review, and related products.

import { addToCart } from "./cart.js";
import { fill, h, heading, picture } from "./dom.js";
import { reviewForm } from "./review.js";
import { attempt, get, money, say, site } from "./site.js";
import { list, reviewsOf } from "./widgets.js";

export async function productPage(params) {
  const id = params.get("id");
  const [product] = id ? await get("products", { id, market: site.market }) : [];
  if (!product) return [heading(say("not_sold")), h("a", { href: "/browse" }, say("browse_others"))];
  const reviews = reviewsOf(product.id);
  const related = list("demo-product", { viewing: product.id });
  const details = [h("p.quiet", {}, product.facts.join(" · ")), heading(product.label), h("p", {}, product.description), cartForm(product)];
  return [
    h("div.columns.product", {}, picture(product.image), h("div.stack", {}, details)),
    h("div.columns", {}, reviews, reviewForm(product.id, reviews)),
    related,
  ];
}

function cartForm(product) {
  const { variants, currency } = product;
  const price = h("p.price");
  const showPrice = (variant) => fill(price, variant.price !== null && money(variant.price, currency));
  const forSale = variants.filter((variant) => variant.available);
  showPrice(forSale[0] ?? variants[0]);

  const sizeChoice = (variant) => {
    const input = h("input", { type: "radio", name: "variant", value: variant.id, required: true, disabled: !variant.available, onchange: () => showPrice(variant) });
    return h("label.chip", { title: !variant.available && say("sold_out") }, input, variant.size);
  };
  const hasSizes = variants[0].size !== null;
  const button = h("button.button.primary", { disabled: !forSale.length }, say(forSale.length ? "add" : "unavailable"));
  const status = h("p", { role: "status" });
  const onsubmit = (event) => {
    event.preventDefault();
    const variantId = new FormData(event.target).get("variant") ?? variants[0].id;
    attempt(button, status, async () => {
      await addToCart(product, variantId);
      fill(status, say("added"), " ", h("a", { href: "/cart" }, say("to_cart")));
    });
  };
  const sizes = hasSizes && h("fieldset", {}, h("legend", {}, say("size")), h("div.row.sizes", {}, variants.map(sizeChoice)));
  return h("form.stack", { onsubmit }, price, sizes, button, status);
}
