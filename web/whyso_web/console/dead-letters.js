// Events that did not take effect, and partitions that have stopped.

import { fill, h } from "../widget/dom.js";
import { when } from "../widget/strings.js";
import { ask } from "./owner.js";
import { counted, empty, load, oneAtATime } from "./parts.js";

const SHOWN = 20;

/** Gives the section, and `refresh()`, which reads the letters again. */
export function deadLetters() {
  const outcome = h("p.outcome", { role: "status", tabindex: -1 });
  const list = h("div.stack");
  const refresh = () => load(list, async () => listed(await ask("dead-letters", { query: { limit: SHOWN } }), act));

  // Until the list is redrawn, a second press would be for a letter that has gone.
  const act = oneAtATime(async (action, id) => {
    outcome.focus();
    try {
      const { rejected } = await ask(`dead-letters/${action}`, { body: { ids: [id] } });
      const done = action === "replay" ? "Sent again." : "Discarded.";
      fill(outcome, rejected?.length ? `It was not sent again: ${rejected[0].detail}.` : done);
    } catch (error) {
      fill(outcome, `That did not work: ${error.message}. Try again.`);
    }
    await refresh();
  });
  return { section: h("section.stack", h("h2", "Failed events"), outcome, list), refresh };
}

function listed({ dead_letters: letters, total, stopped }, act) {
  const more = [`The newest ${letters.length} of ${counted(total, "event")}. `, h("code", "whyso dead-letters"), " handles them all."];
  return [
    stopped.map(stoppage),
    letters.length ? h("ul.panel.lines", letters.map((letter) => row(letter, act))) : empty("None. An event that cannot be read would be kept here, with the reason."),
    total > letters.length && h("p.quiet.small", more),
  ];
}

function stoppage(stopped) {
  const cure = [". Whoever runs Whyso can see how to go on with ", h("code", "whyso dead-letters"), "."];
  return h("p.state", { role: "alert" }, h("strong", `Some ${stopped.topic} are not being applied: `), stopped.reason, cure);
}

function row(letter, act) {
  const discard = () => confirm("Discard this event for good?") && act("discard", letter.id);
  return h(
    "li",
    h(
      "div.stack.tight.letter",
      h("strong", letter.reason),
      h("p.quiet.small", `${when(letter.timestamp)} · among the ${letter.topic}`),
      h("pre", { tabindex: 0 }, letter.value),
    ),
    h("div.row", h("button.link", { onclick: (click) => click.detail < 2 && act("replay", letter.id) }, "Send again"), h("button.link", { onclick: discard }, "Discard")),
  );
}
