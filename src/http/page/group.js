// The view of one group.

import { linkTo, linkWith } from "./address.js";
import { apiPath } from "./api.js";
import { COUNT_TOPS, chart, SECONDS_TOPS } from "./chart.js";
import { isOld } from "./clusters.js";
import { h } from "./dom.js";
import { eventParameters, eventTable } from "./event_table.js";
import { behind, compact, count, duration, rate } from "./format.js";
import { MEMBERS, memberSection, PARTITIONS, partitionSection, TOPICS, topicSection } from "./group_lists.js";
import { List } from "./list.js";
import { name, shortened, visible } from "./names.js";
import { backLink, figures, heading, labels, notice, problem, section, statusBadge, tag } from "./parts.js";
import { rebalanceCallout, rebalanceSection } from "./rebalances.js";
import { lossCallout, verdictCallout } from "./verdict.js";
import { EVENT_KINDS } from "./words.js";

const EVENTS = new List("events", { prefix: "event_", size: 10 });
// Rebalances have a list of their own, and would crowd the rest out.
const KINDS = Object.keys(EVENT_KINDS).filter((kind) => kind !== "rebalance");
// The history keeps its values as floats.
const LARGEST_EXACT = 2 ** 24;

export const tab = "groups";
export const isList = false;

export function requests(query) {
  const cluster = query.get("cluster");
  const lists = { ...TOPICS.parameters(query), ...MEMBERS.parameters(query), ...PARTITIONS.parameters(query) };
  const ofGroup = { cluster, group: query.get("group"), group_id: query.get("id") };
  return {
    main: apiPath("group", { name: query.get("group"), id: query.get("id"), cluster, ...lists }),
    events: apiPath("events", { ...ofGroup, kind: KINDS, ...eventParameters(EVENTS, query) }),
    losses: apiPath("events", { ...ofGroup, kind: "loss,skip", limit: 3 }),
  };
}

export function title({ main: group }) {
  return group.error ? "Group" : visible(shortened(group.name, 100));
}

export function render({ query, clusters, answers: { main: group, events, losses }, cursor }) {
  const back = backLink(linkTo({ cluster: query.get("cluster") }));
  const eventList = events.total > 0 && eventTable(EVENTS, query, events, clusters, false);
  const eventSection = section("Events", events.total ?? null, null, eventList || notice("None seen."));
  // The events of a group that is gone may tell why.
  if (group.error) return [back, h("section", { class: "card" }, problem(group.error)), eventList && eventSection];
  const old = isOld(clusters, group);
  return h(
    "div",
    { class: old ? "stack old" : "stack", "data-key": `group ${group.cluster} ${group.id}` },
    back,
    heading(name(group.name, 1000), [statusBadge(group.status), old && tag("old")], tags(group)),
    verdictCallout(group),
    lossCallout(group, losses),
    rebalanceCallout(group),
    totals(group),
    charts(group.history, cursor),
    topicSection(group, query),
    memberSection(group, query),
    partitionSection(group, query),
    h("div", { class: "pair" }, eventSection, rebalanceSection(group)),
  );
}

function tags(group) {
  const texts = [
    group.cluster && `cluster: ${group.cluster}`,
    `state: ${group.state.replaceAll("_", " ")}`,
    group.protocol && `protocol: ${group.protocol}`,
    group.rewinds_total > 0 && `rewinds: ${count(group.rewinds_total)}`,
  ];
  return [texts.filter(Boolean).map(tag), labels(group)];
}

function totals(group) {
  const byLag = linkWith({ sort: "lag", reverse: null, search: null, offset: null });
  const worst = h("a", { href: byLag, "data-reveal": PARTITIONS.id }, `${count(group.lag_max)} on the worst partition`);
  const members = [
    group.consumers_needed !== null && `${count(group.consumers_needed)} needed`,
    group.idle_members !== null && `${count(group.idle_members)} idle`,
  ];
  return figures([
    ["Behind", behind(group), "wait of the oldest unread record"],
    ["Lag", count(group.lag), group.lag_max !== null && worst],
    ["Consuming", rate(group.consume_rate), `of ${rate(group.produce_rate)} produced`],
    ["Members", count(group.member_count), members.filter(Boolean).join(", ")],
  ]);
}

function charts(history, cursor) {
  const common = { times: history.time, cursor, tops: COUNT_TOPS };
  const one = (values) => [{ values, tone: "accent" }];
  const lag = (value) => (value > LARGEST_EXACT ? `≈ ${count(Number(value.toPrecision(7)))}` : count(value));
  const rates = [
    { label: "Produced", values: history.produce_rate, tone: "second" },
    { label: "Consumed", values: history.consume_rate, tone: "accent" },
  ];
  const seconds = { format: duration, axis: duration, tops: SECONDS_TOPS };
  return h(
    "div",
    { class: "charts" },
    chart({ ...common, title: "Behind", series: one(history.lag_seconds), ...seconds }),
    chart({ ...common, title: "Lag", series: one(history.lag), format: lag, axis: compact }),
    chart({ ...common, title: "Rates", series: rates, format: rate, axis: compact }),
  );
}
