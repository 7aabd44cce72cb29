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
    const watching = new AbortController();
    const { signal } = watching;
    closeOpen = () => {
      watching.abort();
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

/** Above the button, where it hides nothing that is still to be read, or else below. */
function place(tip, beside) {
  const rightmost = document.documentElement.clientWidth - tip.offsetWidth - MARGIN;
  const left = Math.max(MARGIN, Math.min(beside.right - tip.offsetWidth, rightmost));
  const top = beside.top > tip.offsetHeight + MARGIN ? beside.top - tip.offsetHeight : beside.bottom;
  tip.style.left = `${left + scrollX}px`;
  tip.style.top = `${top + scrollY}px`;
}
