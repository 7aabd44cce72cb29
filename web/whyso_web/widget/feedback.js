// The relevance feedback form (Hussein and Neuhaus, figure 4). Each choice acts at once.

import { fill, h } from "./dom.js";
import { visitor } from "./visitor.js";

const SHOWN = 6;

/** The frame's notice keeps the last choice, and its undo, once the form has closed. */
export function showFeedback(item, rest, frame) {
  const { say, open } = frame;
  const status = h("p.note", { role: "status", tabindex: -1 });

  const choice = (option) => {
    const box = h("input", { type: "checkbox", onchange: () => choose(box.checked) });
    const undo = () => h("button.link", { onclick: () => choose(false) }, say("undo"));
    const choose = async (isStopped) => {
      let told = say(isStopped ? "saved" : "undone", { choice: option.text });
      try {
        await visitor.steer({ [isStopped ? "stop" : "unstop"]: option.stop });
      } catch {
        [told, isStopped] = [say("not_saved"), !isStopped];
        box.checked = isStopped;
      }
      fill(status, told);
      frame.notify(told, isStopped && [" ", undo()]);
    };
    return h("li", h("label.choice", box, h("span", option.text)));
  };
  const list = (options) => h("ul.choices", { role: "list" }, options.map(choice));

  const form = (whole) => {
    if (!whole?.feedback.length) return rest.outdated();
    // Broad stops come last, but a shopper who distrusts a whole kind of link should not have to look for it.
    const shown = whole.feedback.filter((option, place) => place < SHOWN || option.stop.relation);
    const further = whole.feedback.filter((option) => !shown.includes(option));
    return [list(shown), further.length > 0 && h("details.further", h("summary.link", say("feedback_more")), list(further)), status];
  };

  open(say("feedback_title"), h("p.quiet", say("feedback_hint")), rest.part(item, form));
}
