// The view of one topic.

import { groupLink, linkTo } from "./address.js";
import { apiPath } from "./api.js";
import { isOld } from "./clusters.js";
import { h } from "./dom.js";
import { ago, behind, clock, count, plural, rate } from "./format.js";
import { List, numberColumn } from "./list.js";
import { name, visible } from "./names.js";
import {
  backLink,
  badge,
  callout,
  figures,
  heading,
  notice,
  problem,
  section,
  statusBadge,
  tag,
  why,
} from "./parts.js";
import { topicBadges } from "./topics.js";

const READERS = new List("readers", { prefix: "group_" });
const PARTITIONS = new List("partitions");
const MOST_NAMED = 32;

export const tab = "topics";
export const isList = false;

export function requests(query) {
  const lists = { ...READERS.window(query), ...PARTITIONS.window(query) };
  return { main: apiPath("topic", { name: query.get("topic"), cluster: query.get("cluster"), ...lists }) };
}

export function title({ main: topic }) {
  return topic.error ? "Topic" : visible(topic.name);
}

export function render({ query, clusters, answers: { main: topic } }) {
  const back = backLink(linkTo({ view: "topics", cluster: query.get("cluster") }));
  if (topic.error) return [back, h("section", { class: "card" }, problem(topic.error))];
  const old = isOld(clusters, topic);
  const tags = topic.cluster !== "" && tag(`cluster: ${topic.cluster}`);
  return h(
    "div",
    { class: old ? "stack old" : "stack", "data-key": `topic ${topic.cluster} ${topic.name}` },
    back,
    heading(name(topic.name, 249), [topicBadges(topic), old && tag("old")], tags),
    silence(topic),
    unread(topic),
    totals(topic),
    section("Readers", topic.group_count, null, readers(topic, query)),
    section("Partitions", topic.partition_count, null, partitions(topic, query)),
  );
}

function silence({ silent, last_write }) {
  if (!silent) return null;
  const when = last_write === null ? "" : ` at ${clock(last_write)}`;
  const text = `It was written steadily, and that stopped${when}. Look at its producers.`;
  return callout("silence", "bad", "The topic has fallen silent", h("p", null, text));
}

function unread({ unread_partitions: all, active_group_count }) {
  if (all.length === 0 || active_group_count === 0) return null;
  const rest = all.length > MOST_NAMED ? ` and ${count(all.length - MOST_NAMED)} more` : "";
  const text = `No group is at work on ${all.slice(0, MOST_NAMED).join(", ")}${rest}.`;
  return callout("unread", "warn", `Nobody reads ${plural(all.length, "partition")}`, h("p", null, text));
}

function totals(topic) {
  const former = topic.group_count - topic.active_group_count;
  const written = topic.last_write === null ? "none seen since lagwatch started" : `at ${clock(topic.last_write)}`;
  return figures([
    ["Written", rate(topic.write_rate), "over the last few polls"],
    ["Last write", ago(topic.last_write, topic.polled_at), written],
    ["Readers", count(topic.active_group_count), former > 0 && `${count(former)} more no longer read it`],
    ["Partitions", count(topic.partition_count), `${count(topic.unread_partition_count)} that nobody reads`],
  ]);
}

function readers(topic, query) {
  if (topic.group_count === 0) return notice("No watched group reads it.");
  const lead = (group) => [
    h("a", { class: "name", href: groupLink({ ...group, cluster: topic.cluster }) }, name(group.name)),
    group.left && tag("no longer reads it"),
    why(group),
  ];
  const columns = [
    { title: "Status", class: "status", cell: (group) => statusBadge(group.status) },
    { title: "Group", class: "lead", cell: lead },
    { title: "Behind", class: "number strong", cell: behind },
    numberColumn("Lag", (group) => count(group.lag)),
    numberColumn("Consumed", (group) => rate(group.consume_rate)),
    numberColumn("Members", (group) => count(group.member_count)),
  ];
  return READERS.table(query, { columns, rows: topic.groups, total: topic.group_count, key: (group) => group.id });
}

function partitions(topic, query) {
  const lead = (row) => [String(row.partition), row.unread && badge({ label: "nobody reads it", tone: "warn" })];
  const columns = [
    { title: "Partition", class: "lead", cell: lead },
    numberColumn("Start", (row) => count(row.start)),
    numberColumn("End", (row) => count(row.end)),
    numberColumn("Offsets held", (row) => count(row.start === null || row.end === null ? null : row.end - row.start)),
  ];
  const table = { columns, rows: topic.partitions, total: topic.partition_count, key: (row) => row.partition };
  return PARTITIONS.table(query, table);
}
