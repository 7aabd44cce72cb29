// The full explanation of one item: every reason, pro and con.

import { section } from "./dialog.js";
import { fill, h } from "./dom.js";
import { finding, isSameFinding, legend, SIDES } from "./findings.js";
import { hasReasons, reasonList } from "./reasons.js";
import { visitor } from "./visitor.js";

export async function showMore(item, showing, open) {
  const { say, rest } = showing;
  const findings = h("div", h("p.quiet", { role: "status" }, say("loading")));
  open(
    item.label,
    showing.rating(item),
    showing.facts(item),
    showing.promotion(item),
    hasReasons(item) && section(say("why"), rest.part(item, (whole) => reasonList(item, whole, say))),
    item.source === "fallback" && section(say("why"), h("p", item.summary)),
    item.reviews > 0 && findings,
  );
  if (!item.reviews) return;
  try {
    const full = await inFull(item, showing);
    fill(findings, full && agrees(item, full) ? sections(full, showing) : [sections(item, showing), rest.outdated()]);
  } catch {
    fill(findings, h("p", { role: "alert" }, say("more_failed")));
  }
}

/** The item against the very items that are shown, so that every "7 of 9" still counts them. Null if one has gone. */
async function inFull(item, showing) {
  const query = { item_id: [...showing.items.keys()], detail: "full", follow_up: true, language: showing.say.locale?.baseName, market: showing.answer.market };
  const answer = await visitor.read("v1/explanations", query);
  return answer.missing.length ? null : answer.items.find((other) => other.item_id === item.item_id);
}

/** Whether reviews still say what the card said. In full, a plain count may give way to a slight pro or con. */
function agrees(item, full) {
  const all = SIDES.flatMap((side) => full[side]);
  const isStillClaimed = (claim) => all.some((other) => isSameFinding(claim, other));
  const isContradicted = (count) =>
    all.some((other) => other.aspect === count.aspect && (other.positive !== count.positive || other.negative !== count.negative));
  return [...item.pros, ...item.cons].every(isStillClaimed) && !item.counts.some(isContradicted);
}

function sections(item, showing) {
  const { say } = showing;
  const sides = SIDES.filter((side) => item[side].length);
  if (!sides.length) return h("p.quiet", say("no_findings"));
  const list = (side) => h("ul.findings", { role: "list" }, item[side].map((found) => h("li", finding(found, side, item, showing))));
  const note = legend([item], showing);
  if (note && sides.some((side) => side !== "counts")) note.append(" ", say("in_order"));
  return [h("div.sides", sides.map((side) => section(say(side), list(side)))), note];
}
