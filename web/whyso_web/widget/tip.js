// A note that opens beside a button on hover, tap or focus. It is in the top layer, so nothing clips it.

import { h } from "./dom.js";

const MARGIN = 8;
let tips = 0;
let closeOpen = () => {};

export function withTip(button, ...content) {
  const tip = h("div.tip", { id: `tip-${++tips}`, role: "tooltip", popover: "manual" }, content);
  button.setAttribute("aria-describedby", tip.id);

  const open = () => {
    closeOpen();
    tip.showPopover();
    place(tip, button.getBoundingClientRect());
    // Its quotes may still be on their way.
    const growth = new ResizeObserver(() => place(tip, button.getBoundingClientRect()));
    growth.observe(tip);
    const watching = new AbortController();
    const { signal } = watching;
    closeOpen = () => {
      watching.abort();
      growth.disconnect();
      if (tip.matches(":popover-open")) tip.hidePopover();
    };
    const onEscape = (event) => {
      if (event.key !== "Escape" || !tip.isConnected) return;
      event.preventDefault(); // or a dialog around it would close too
      closeOpen();
    };
    addEventListener("keydown", onEscape, { signal });
    addEventListener("pointerdown", (event) => event.composedPath().includes(both) || closeOpen(), { signal });
  };
  const close = () => tip.matches(":popover-open") && closeOpen();
  const byMouse = (act) => (event) => event.pointerType === "mouse" && act();

  button.addEventListener("click", open);
  button.addEventListener("focus", open);
  button.addEventListener("blur", close);
  const both = h("div.tipped", { onpointerenter: byMouse(open), onpointerleave: byMouse(close) }, button, tip);
  return both;
}

/** Beside the button, where it hides nothing of its own card. Failing that above it, or else below. */
function place(tip, button) {
  const { offsetWidth: width, offsetHeight: height } = tip;
  const within = (wanted, most) => Math.max(MARGIN, Math.min(wanted, most - MARGIN));
  const rightmost = document.documentElement.clientWidth - width;
  const [left, top] =
    button.right + MARGIN < rightmost
      ? [button.right, within(button.top - MARGIN, innerHeight - height)]
      : [within(button.right - width, rightmost), button.top > height + MARGIN ? button.top - height : button.bottom];
  tip.style.left = `${left + scrollX}px`;
  tip.style.top = `${top + scrollY}px`;
}
