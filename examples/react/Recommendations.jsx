// Whyso's widget in React 19, with your own router and cart. Load the script once, in your page's <head>:
// <script async type="module" src="https://whyso.shop.example/widget.js"></script>

import { useState } from "react";

export function Recommendations({ placement, viewing, consent, onOpen, onAddToCart }) {
  const [items, setItems] = useState([]);
  const open = (event) => {
    event.preventDefault();
    onOpen(event.detail.item_id);
  };
  return (
    <whyso-recommendations
      placement={placement}
      viewing={viewing}
      consent={String(consent)}
      onwhyso-load={(event) => setItems(event.detail.answer.items)}
      onwhyso-select={open}
    >
      {items.map(({ item_id }) => (
        <button key={item_id} slot={`item:${item_id}`} onClick={() => onAddToCart(item_id)}>
          Add to cart
        </button>
      ))}
    </whyso-recommendations>
  );
}
