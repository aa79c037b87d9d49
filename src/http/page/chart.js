// Line charts of the history. They start at zero, and break where a value was unknown.

import { h } from "./dom.js";
import { clock } from "./format.js";

const SIZE = 1000;
const BOX = { viewBox: `0 0 ${SIZE} ${SIZE}`, preserveAspectRatio: "none", "aria-hidden": "true" };

// The hour so far, but never so short that two polls fill it.
export function timeSpan(first, last) {
  return { from: Math.min(first, last - 30), to: last };
}

function across(time, { from, to }) {
  return Math.round(((time - from) / (to - from)) * SIZE);
}

function plot(times, values, span, top, tone, filled) {
  const runs = [[]];
  values.forEach((value, index) => {
    if (value === null) runs.push([]);
    else runs.at(-1).push([across(times[index], span), Math.round(SIZE - (value / top) * SIZE)]);
  });
  const drawn = runs.filter((run) => run.length > 0);
  // "h0" makes a dot of a run that has one point.
  const line = drawn.map((run) => `M${run.join("L")}h0`).join("");
  const area = drawn.map((run) => `M${run[0][0]},${SIZE}L${run.join("L")}V${SIZE}z`).join("");
  return [filled && h("path", { class: `area ${tone}`, d: area }), h("path", { class: `line ${tone}`, d: line })];
}

export function sparkline({ time, lag }, span, tone) {
  return h("svg", { ...BOX, class: "spark" }, plot(time, lag, span, Math.max(1, ...lag), tone, true));
}

const DECIMAL_TOPS = Array.from({ length: 20 }, (_, power) => [1, 2, 3, 4, 6, 8].map((step) => step * 10 ** power));
export const COUNT_TOPS = DECIMAL_TOPS.flat().filter((top) => top % 2 === 0);
export const SECONDS_TOPS = [
  [2, 4, 10, 20, 40],
  [1, 2, 4, 10, 20, 40].map((minutes) => minutes * 60),
  [1, ...COUNT_TOPS].map((hours) => hours * 3600),
].flat();

// `series`: each has `values`, a `tone`, and a `label` if there are several. `tops`: round heights
// for the axis, and `axis` their short form. `cursor`: the time being pointed at, or null.
export function chart({ title, times, series, format, axis, tops, cursor }) {
  const span = timeSpan(times[0], times.at(-1));
  const highest = Math.max(...series.flatMap(({ values }) => values));
  const top = tops.find((candidate) => candidate >= highest) ?? highest;
  const index = cursor === null ? times.length - 1 : nearest(times, cursor);
  const x = across(times[index], span);
  const reading = ({ label, values, tone }) =>
    h("span", { class: label && `key ${tone}` }, label && `${label} `, h("b", null, format(values[index])));
  const labels = (texts) => texts.map((text) => h("span", null, text));
  return h(
    "figure",
    {
      class: "chart card",
      tabindex: 0,
      "data-key": `chart ${title}`,
      "aria-keyshortcuts": "ArrowLeft ArrowRight Escape",
    },
    h("figcaption", null, h("span", { class: "title" }, title), series.map(reading)),
    h("div", { class: "y", "aria-hidden": "true" }, labels([top, top / 2, 0].map((value) => axis(value)))),
    h(
      "svg",
      { ...BOX, "data-from": span.from, "data-to": span.to },
      h("path", { class: "grid", d: `M0,0H${SIZE}M0,${SIZE / 2}H${SIZE}M0,${SIZE}H${SIZE}` }),
      series.map(({ values, tone }) => plot(times, values, span, top, tone, series.length === 1)),
      cursor !== null && h("line", { class: "cursor", x1: x, x2: x, y1: 0, y2: SIZE }),
    ),
    h(
      "div",
      { class: "x" },
      labels([clock(span.from)]),
      cursor !== null && h("b", null, `at ${clock(times[index])}`),
      labels([clock(span.to)]),
    ),
  );
}

export function nearest(times, time) {
  const distances = times.map((candidate) => Math.abs(candidate - time));
  return distances.indexOf(Math.min(...distances));
}

// Null unless the pointer is over a chart.
export function timeUnder(event) {
  const svg = event.target.closest?.(".chart svg");
  if (!svg) return null;
  const { left, width } = svg.getBoundingClientRect();
  const [from, to] = [Number(svg.dataset.from), Number(svg.dataset.to)];
  return from + ((event.clientX - left) / width) * (to - from);
}
