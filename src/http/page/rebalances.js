// A group's rebalances: how often, and who came and went.

import { h } from "./dom.js";
import { ago, clock, count, duration, plural } from "./format.js";
import { member, name } from "./names.js";
import { callout, notice, section, sum } from "./parts.js";

// Such as "20/min". One of the rebalances only marks the start of the time that they span.
export function rebalanceRate({ recent_rebalances: { count: number, seconds } }) {
  const perMinute = (60 * (number - 1)) / Math.max(seconds, 1);
  return perMinute >= 2 ? `${count(perMinute)}/min` : `${count(60 * perMinute)}/h`;
}

// The time in which the rebalances were counted.
export function countedPeriod({ counted_since, polled_at }) {
  return `in ${duration(polled_at - counted_since)}`;
}

export function rebalanceCallout(group) {
  const { count: number, seconds, frequent } = group.recent_rebalances;
  if (!frequent) return null;
  return callout(
    "churn",
    "warn",
    `Rebalancing often: ${rebalanceRate(group)}`,
    h("p", null, `${plural(number, "rebalance")} in the last ${duration(seconds)}. Who came and went is listed below.`),
  );
}

export function rebalanceSection(group) {
  const total = group.rebalances_total;
  const period = total !== null && h("span", { class: "muted" }, `since ${clock(group.counted_since)}`);
  if (group.rebalances.length === 0) return section("Rebalances", total, period, notice("None seen."));
  const earlier = total - sum(group.rebalances.map((rebalance) => rebalance.count));
  const entries = group.rebalances.toReversed().map((rebalance) => entry(rebalance, group.polled_at));
  return section("Rebalances", total, period, [
    h("ol", { id: "rebalances", class: "timeline", tabindex: 0, "data-rows": "" }, entries),
    earlier > 0 && h("p", { class: "more" }, `And ${count(earlier)} earlier, not listed here.`),
  ]);
}

function entry(rebalance, now) {
  return h(
    "li",
    { "data-key": `rebalance ${rebalance.time}` },
    h("b", null, clock(rebalance.time)),
    h(
      "span",
      { class: "muted" },
      ` ${ago(rebalance.time, now)}`,
      rebalance.count > 1 && ` · ${plural(rebalance.count, "rebalance")}`,
      rebalance.partitions_moved > 0 && ` · ${plural(rebalance.partitions_moved, "partition")} moved`,
    ),
    who(rebalance, "joined", "good"),
    who(rebalance, "left", "bad"),
  );
}

function who(rebalance, verb, tone) {
  const identities = rebalance[verb];
  const line = (known, index) =>
    h("small", null, h("b", { class: tone }, `${verb} `), known ? member(known) : name(identities[index]));
  const rest = rebalance[`${verb}_count`] - identities.length;
  return [rebalance[`${verb}_members`].map(line), rest > 0 && h("small", null, `${count(rest)} more ${verb}`)];
}
