// The owner's changes. Each acts at once, says what it did, and can be undone from that notice.

import { fill, h } from "../widget/dom.js";
import { isOwner, send } from "./owner.js";
import { causeOf, oneAtATime } from "./parts.js";

const notice = document.querySelector("#notice");

export const clearNotice = () => fill(notice);

/** Sends `event`, shows afresh the part of the page that holds `source`, and says `told`. `undo` is an event too. */
export async function change(source, { event, told, undo }) {
  const box = source.closest(".loaded");
  const dismiss = h("button.link", { onclick: clearNotice }, "Dismiss");
  try {
    await send(event);
  } catch (error) {
    return fill(notice, h("span", `That was not saved. ${causeOf(error)}`), dismiss).focus({ preventScroll: true });
  }
  await box.reload();
  const onclick = oneAtATime(() => change(box, { event: undo, told: "Undone." }));
  fill(notice, h("span", told), undo && h("button.link", { onclick }, "Undo"), dismiss).focus({ preventScroll: true });
}

/** A button that makes a change, or nothing for a viewer. With a `question`, it asks first. `about` names it for screen readers. */
export function action(selector, text, { question, about, ...what }) {
  const onclick = oneAtATime(({ target }) => (!question || confirm(question)) && change(target, what));
  return isOwner() && h(selector, { onclick, "aria-label": about && `${text}: ${about}` }, text);
}
