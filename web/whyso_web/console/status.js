// The pipeline: what it holds, and how far it has got. It keeps itself up to date.

import { h } from "../widget/dom.js";
import { deadLetters } from "./dead-letters.js";
import { ask } from "./owner.js";
import { causeOf, counted, titled } from "./parts.js";
import { sourcesOf } from "./sources.js";

const REFRESH_MS = 3_000;
const PATIENCE_MS = 5_000;
const STUCK_SECONDS = 30;

export function statusView() {
  const state = h("div", { role: "status" }, "Loading…");
  const figures = h("div.stack");
  const letters = deadLetters();
  let lastSigns;
  const refresh = async () => {
    try {
      const status = await ask("status", { patience: PATIENCE_MS });
      // A backlog may mean that a partition has stopped.
      const signs = `${status.dead_letters} ${status.oldest_waiting_seconds > STUCK_SECONDS}`;
      if (signs !== lastSigns) letters.refresh();
      lastSigns = signs;
      update(state, h("div", stateOf(status)));
      update(figures, h("div", figuresOf(status), sourcesOf(status)));
    } catch (error) {
      const stale = figures.firstChild && " The figures are from its last answer.";
      update(state, h("div", h("p", h("span.tag.negative", "No status"), " ", causeOf(error), stale)));
    }
    setTimeout(() => figures.isConnected && refresh(), REFRESH_MS);
  };
  refresh();
  return [h("div.stack", titled("Status"), state, figures), letters.section];
}

/** Gives `shown` the children of `wanted`, replacing only those that differ, so a selection and the focus stay. */
function update(shown, wanted) {
  const [old, fresh] = [[...shown.childNodes], [...wanted.childNodes]];
  fresh.forEach((node, place) => {
    if (!old[place]) shown.append(node);
    else if (node.cloneNode().isEqualNode(old[place].cloneNode())) update(old[place], node);
    else old[place].replaceWith(node);
  });
  for (const node of old.slice(fresh.length)) node.remove();
}

function stateOf({ settled }) {
  return settled
    ? h("p", h("span.tag.positive", "✓ Up to date"), " Every accepted event shows in recommendations.")
    : h("p", h("span.tag.neutral", "Working"), " Some events, or the links learned from them, do not show yet.");
}

function nextStep({ items, reviews, clicks }) {
  const run = (kind) => h("code", `whyso import ${kind} FILE`);
  if (!items) return ["Load your catalogue with ", run("items"), "."];
  if (!reviews) return ["Load your reviews with ", run("reviews"), ", so that items get pros and cons."];
  return !clicks && ["Load past views or orders with ", run("clicks"), ", or put ", h("code", "<whyso-recommendations>"), " on a page, so that suggestions become personal."];
}

function figuresOf(status) {
  const figure = (name, number, note) => h("div.panel", h("dt", name), h("dd.figure", number.toLocaleString()), h("dd.quiet.small", note));
  const { events, unknown_items: unknown, oldest_waiting_seconds: waited } = status;
  const about = status.users_and_clicks_are_estimates ? ", estimated" : "";
  const step = nextStep(status);
  const some = (count, what) => count > 0 && `${count.toLocaleString()} ${what}`;
  const unread = [some(status.reviews_not_in_english, "not in English"), some(status.reviews_to_mine_again, "to read again")];
  return [
    h(
      "dl.figures",
      figure("Items", status.items, "in the catalogue"),
      figure("Reviews", status.reviews, unread.filter(Boolean).join(", ") || "read for opinions"),
      figure("Users", status.users, `with something held${about}`),
      figure("Clicks", status.clicks, `in their recent history${about}`),
      figure("Events applied", events.applied, some(events.duplicate, "more changed nothing") || "of all kinds"),
      figure("Waiting", status.backlog, waited ? `events, the oldest for ${Math.ceil(waited)} s` : "events not yet applied"),
      figure("Failed", status.dead_letters, "events that could not be applied"),
    ),
    h("p.panel", { hidden: !step }, h("strong", "Next: "), step),
    h("p.panel", { hidden: !status.unread_reason }, `Unread reviews (${status.reviews_unread.toLocaleString()}): ${status.unread_reason}.`),
    h(
      "p.panel",
      { hidden: !unknown.events },
      h("strong", `${counted(unknown.events, "event")} named items that are not in the catalogue`),
      ", such as ",
      unknown.examples.map((id, place) => [place > 0 && ", ", h("code", id)]),
      ". Import those items, or list these ids among their items' aliases.",
    ),
  ];
}
