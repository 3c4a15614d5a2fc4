// Verdicts over time: all together, by reason, and as numbers.

import { element } from "../../dom.js";
import { detail, paragraph, table } from "../markup.js";
import { VERDICTS, reasonText } from "../reasons.js";
import { counted } from "../wording.js";

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const swatch = (verdict) => element("span", { className: `swatch fill ${verdict}` });

/** `counts` are the service's: one for each step, verdict and reason that occurred. */
export function verdictCharts(counts, period) {
  if (!counts.length) return [element("p", { className: "empty" }, "No verdicts were given in this period.")];
  const byVerdict = Object.keys(VERDICTS).map((verdict) => seriesOf(counts, period, verdict));
  const byReason = byVerdict.flatMap(({ verdict }) => {
    const reasons = new Set(counts.filter((each) => each.verdict === verdict).map((each) => each.reason));
    return [...reasons].map((reason) => seriesOf(counts, period, verdict, reason)).sort((a, b) => b.total - a.total);
  });
  const most = Math.max(...stepTotals(byVerdict));
  const axis = [period.label(0), `Tallest: ${counted(most, "verdict")}`, period.label(period.length - 1)];
  return [
    element("ul", { className: "legend" }, ...byVerdict.map(legendEntry)),
    bars(byVerdict, period, `Verdicts by ${period.step}`),
    element("div", { className: "axis" }, ...axis.map((text) => element("span", {}, text))),
    element("h3", {}, "By reason"),
    element("ul", { className: "rows reasons" }, ...byReason.map((series) => reasonRow(series, period))),
    element("details", {}, element("summary", {}, `The numbers for each ${period.step}`), numbers(byReason, period)),
  ];
}

/** A verdict's count in each step, for one `reason` or for all. */
function seriesOf(counts, period, verdict, reason) {
  const steps = Array(period.length).fill(0);
  for (const each of counts) {
    const belongs = each.verdict === verdict && (reason === undefined || each.reason === reason);
    if (belongs) steps[period.indexOf(each.time)] += each.count;
  }
  return { verdict, reason, steps, total: sum(steps) };
}

const stepTotals = (series) => series[0].steps.map((_, index) => sum(series.map(({ steps }) => steps[index])));

const legendEntry = ({ verdict, total }) =>
  element("li", {}, swatch(verdict), `${VERDICTS[verdict]}: ${total.toLocaleString()}`);

/** The series are stacked, and the tallest column fills the height. */
function bars(series, period, ariaLabel) {
  const totals = stepTotals(series);
  const most = Math.max(...totals);
  const columns = totals.map((total, index) => {
    const parts = series.filter(({ steps }) => steps[index]).map(({ verdict, steps }) => {
      const part = element("span", { className: `fill ${verdict}` });
      part.style.height = `${(100 * steps[index]) / most}%`;
      return part;
    });
    return element("div", { title: `${period.label(index)}: ${counted(total, "verdict")}` }, ...parts);
  });
  return element("div", { className: "bars", role: "img", ariaLabel }, ...columns);
}

function reasonRow(series, period) {
  const { verdict, reason, total } = series;
  const words = reasonText(reason);
  const about = [paragraph(words), detail(`${VERDICTS[verdict]} · ${counted(total, "time")}`)];
  const chart = bars([series], period, `${words}, by ${period.step}`);
  return element("li", {}, element("div", { className: "about" }, ...about), chart);
}

function numbers(byReason, period) {
  const rows = Array.from({ length: period.length }, (_, index) =>
    byReason
      .filter(({ steps }) => steps[index])
      .map(({ verdict, reason, steps }) => [
        period.label(index),
        `${VERDICTS[verdict]}: ${reasonText(reason).toLowerCase()}`,
        steps[index].toLocaleString(),
      ]),
  );
  return table(["When", "Verdict", "Count"], rows.flat());
}
