// Whether the lists earn more than something simpler would: an experiment's report, its start and its end.

import { fill, h } from "../widget/dom.js";
import { percent, when } from "../widget/strings.js";
import { address, go } from "./addresses.js";
import { ask, isOwner, send } from "./owner.js";
import { causeOf, empty, field, form, loaded, NOT_BLANK, oneAtATime, titled } from "./parts.js";
import { intervals } from "./plots.js";
import { amounts, downloader, figuresTable, revenueColumns, unconvertedNote } from "./reports.js";

const ARMS = { whyso: "Whyso", unexplained: "Whyso, unexplained", bestsellers: "Bestsellers", none: "Without Whyso" };
const USUAL_SHARES = { whyso: 50, bestsellers: 50 };
const VERDICTS = { control: ["neutral", "Control"], better: ["positive", "Earns more"], worse: ["negative", "Earns less"], undecided: ["neutral", "Undecided"] };

export function experimentsView({ name }) {
  const report = async () => {
    try {
      return reportOf(await ask("reports/experiment", { query: { name } }));
    } catch (error) {
      if (error.status !== 404 || name) throw error;
      return empty("No experiment has run yet.");
    }
  };
  const lead = "Split your visitors between lists, and see which earns more. Looking often does no harm.";
  return [titled("Experiments", lead), loaded("section.stack", report), isOwner() && starter()];
}

function reportOf({ name, control, started, ended, arms, warning, experiments, currency }) {
  const amount = amounts(currency);
  const signed = (value) => `${value < 0 ? "−" : "+"}${amount(Math.abs(value))}`;
  const table = figuresTable(arms, {
    Arm: ({ arm, share }) => [ARMS[arm], " ", h("span.quiet.small", percent(share))],
    Visitors: (arm) => arm.visitors.toLocaleString(),
    Buyers: (arm) => arm.buyers.toLocaleString(),
    ...revenueColumns(arms, amount),
    "Per visitor": (arm) => amount(arm.revenue_per_visitor),
    Verdict: ({ verdict }) => h(`span.tag.${VERDICTS[verdict][0]}`, VERDICTS[verdict][1]),
  });
  const bounded = arms.filter((arm) => arm.lift_low !== null);
  const rows = bounded.map((arm) => ({ label: ARMS[arm.arm], low: arm.lift_low, value: arm.lift, high: arm.lift_high, side: VERDICTS[arm.verdict][0] }));
  const needs = (arm) => arm.more_visitors && h("p.small", `A verdict on “${ARMS[arm.arm]}” may need about ${Number(arm.more_visitors.toPrecision(2)).toLocaleString()} more visitors.`);
  const others = experiments.filter((other) => other !== name).map((other) => [" · ", h("a", { href: address("experiments", { name: other }) }, other)]);
  return [
    h(
      "div.row.apart",
      h("div.stack.tight", h("h2", name), h("p.quiet.small", ended ? `${when(started)} to ${when(ended)}` : `Running since ${when(started)}`)),
      !ended && isOwner() && ender(name),
    ),
    warning && h("p.state", { role: "alert" }, warning),
    table,
    unconvertedNote(arms),
    rows.length
      ? h("div.panel.stack", intervals(`Revenue per visitor against “${ARMS[control]}”, with its 95% interval`, rows, signed), arms.map(needs))
      : empty("Too few buyers for an interval yet. Visitors join when they see a list that names a placement."),
    h("div.row.spread", h("p.quiet.small", others.length > 0 && ["Other experiments", others]), downloader("experiment", { name })),
  ];
}

/** Sends the event that `eventOf` makes, unless it gives none, and then shows that experiment. */
function sender(eventOf, failure) {
  return oneAtATime(async (...given) => {
    try {
      const event = await eventOf(...given);
      if (!event) return;
      await send(event);
      go("experiments", { name: event.name });
    } catch (error) {
      fill(failure, causeOf(error));
    }
  });
}

function ender(name) {
  const failure = h("span.small", { role: "alert" });
  const ending = () => confirm("End this experiment? Its report stays, and it cannot be resumed.") && { event: "end_experiment", name };
  return h("p.row", failure, h("button.button", { onclick: sender(ending, failure) }, "End the experiment"));
}

function starter() {
  const failure = h("p.outcome", { role: "alert" });
  const starting = async ({ name, control, ...shares }) => {
    const given = Object.entries(shares).filter(([, share]) => share > 0);
    if (given.length < 2 || !(shares[control] > 0)) return void fill(failure, "Give a share to the control and to at least one other arm.");
    if (given.reduce((sum, [, share]) => sum + Number(share), 0) !== 100) return void fill(failure, "The shares must add up to 100%.");
    const { experiment } = await ask("placements");
    if (experiment && !confirm(`This ends the running experiment, ${experiment.name}. Go on?`)) return null;
    return { event: "experiment", name: name.trim(), control, arms: Object.fromEntries(given.map(([arm, share]) => [arm, share / 100])) };
  };
  const share = ([name, text]) => field(`${text}, %`, h("input", { name, type: "number", min: 0, max: 99, value: USUAL_SHARES[name] ?? 0 }));
  const option = ([value, text]) => h("option", { value, selected: value === "bestsellers" }, text);
  return h(
    "section.stack",
    h("h2", "Start an experiment"),
    form(
      "form.panel.stack",
      sender(starting, failure),
      h("div.row", field("Name", h("input", { name: "name", ...NOT_BLANK, maxlength: 64 }), true), field("Control", h("select", { name: "control" }, Object.entries(ARMS).map(option)), true)),
      h("div.shares", Object.entries(ARMS).map(share)),
      h("div.row", h("button.button.primary", "Start")),
      failure,
    ),
  );
}
