// What the reports on placements and experiments share.

import { fill, h } from "../widget/dom.js";
import { money } from "../widget/strings.js";
import { ask } from "./owner.js";
import { causeOf } from "./parts.js";

/** Gives a function that writes an amount, in the report's currency if it has one. */
export function amounts(currency) {
  return (amount) => money(amount.toFixed(2), currency) ?? amount.toLocaleString([], { minimumFractionDigits: 2, maximumFractionDigits: 2 });
}

const hasUnconverted = (rows) => rows.some((row) => Object.keys(row.unconverted).length > 0);

/** The column of net revenue and, if any row has amounts in a currency without a rate, a column of those. */
export function revenueColumns(rows, amount) {
  const unconverted = (row) => Object.entries(row.unconverted).map(([currency, sum]) => h("div", amounts(currency)(sum)));
  const columns = { "Net revenue": (row) => amount(row.revenue) };
  return hasUnconverted(rows) ? { ...columns, Unconverted: (row) => (hasUnconverted([row]) ? h("div", unconverted(row)) : "–") } : columns;
}

export function unconvertedNote(rows) {
  const cure = ["To count them, give the domain file a ", h("code", "currency"), ", and their rates under ", h("code", "[rates]"), "."];
  return hasUnconverted(rows) && h("p.quiet.small", "Unconverted amounts are in currencies that have no rate, and are not part of the net revenue. ", cure);
}

/** `columns` gives, by heading, what each row shows there. The first names the row. */
export function figuresTable(rows, columns) {
  const cell = (row) => ([heading, of], place) => (place ? h("td", { "data-heading": heading }, of(row)) : h("th", { scope: "row" }, of(row)));
  return h(
    "div.panel.sheet",
    h(
      "table",
      h("thead", h("tr", Object.keys(columns).map((heading) => h("th", { scope: "col" }, heading)))),
      h("tbody", rows.map((row) => h("tr", Object.entries(columns).map(cell(row))))),
    ),
  );
}

/** Saves a report as CSV. A plain link could not send the key. */
export function downloader(report, query, fileName = report, text = "Download CSV") {
  const failure = h("span", { role: "alert" });
  const onclick = async () => {
    try {
      const href = URL.createObjectURL(await ask(`reports/${report}`, { query: { ...query, format: "csv" }, isFile: true }));
      h("a", { href, download: `${fileName}.csv` }).click();
      URL.revokeObjectURL(href);
      fill(failure);
    } catch (error) {
      fill(failure, ` ${causeOf(error)}`);
    }
  };
  return h("p.small", h("button.link", { onclick }, text), failure);
}
