// The tables of a group's view: its topics, members and partitions.

import { topicLink } from "./address.js";
import { h } from "./dom.js";
import { ago, behind, count, duration, rate, UNKNOWN } from "./format.js";
import { List, numberColumn } from "./list.js";
import { host, member, name } from "./names.js";
import { badge, notice, section, tag } from "./parts.js";
import { FLAGS, wordsFor } from "./words.js";

export const TOPICS = new List("topics", { prefix: "topic_", size: 20 });
export const MEMBERS = new List("members", { prefix: "member_", size: 20 });
export const PARTITIONS = new List("partitions");

const BEHIND = { title: "Behind", class: "number strong", sort: "lag_seconds", cell: behind };
const CULPRIT = { label: "culprit", tone: "bad" };
// A list that is shorter is quicker read than searched.
const FEWEST_TO_SEARCH = 8;

function searchIn(list, query, size, label) {
  return (size >= FEWEST_TO_SEARCH || list.get(query, "search") !== null) && list.searchField(label);
}

function missed(offsets, how) {
  return offsets > 0 && h("small", { class: "bad" }, `${count(offsets)} ${how}`);
}

// The lag, over a bar that compares it with the largest among `rows`.
function lagColumn(rows, notes = () => null) {
  const max = Math.max(1, ...rows.map(({ lag }) => lag));
  const bar = ({ lag }) => rows.length > 1 && lag !== null && h("progress", { max, value: lag, "aria-hidden": "true" });
  return numberColumn("Lag", (row) => [count(row.lag), bar(row), notes(row)], "lag");
}

export function topicSection(group, query) {
  if (group.topic_count === 0) return section("Topics", 0, null, notice("It has no commits and owns no partitions."));
  const lead = (topic) => [
    h("a", { class: "name", href: topicLink(topic.name, group.cluster) }, name(topic.name, 249)),
    topic.ignored && tag(topic.left ? "no longer read" : "left out of the status"),
    topic.blocker && badge({ label: "blocked", tone: "bad" }),
  ];
  const losses = ({ lost_offsets, missed_offsets_total: { deleted, skipped } }) => [
    missed(Math.max(lost_offsets, deleted), "lost"),
    missed(skipped, "skipped"),
  ];
  const columns = [
    { title: "Topic", class: "lead", sort: "name", cell: lead },
    BEHIND,
    lagColumn(group.topics, losses),
    numberColumn("Produced", (topic) => rate(topic.produce_rate)),
    numberColumn("Consumed", (topic) => rate(topic.consume_rate)),
    numberColumn("Caught up in", (topic) => duration(topic.catchup_seconds)),
    numberColumn("Retention left", (topic) => duration(topic.retention_headroom_seconds)),
    numberColumn("Last progress", (topic) => ago(topic.last_progress, group.polled_at)),
  ];
  const table = { columns, rows: group.topics, total: group.topic_matches, key: (topic) => topic.name };
  return section(
    "Topics",
    group.topic_count,
    searchIn(TOPICS, query, group.topic_count, "name"),
    table.total === 0 ? notice("No topic matches.") : TOPICS.table(query, table),
  );
}

export function memberSection(group, query) {
  if (group.members === null) return section("Members", null, null, notice("Its members are not known."));
  if (group.member_count === 0) return section("Members", 0, null, notice("None."));
  const lead = (row) => [
    name(row.client_id),
    row.culprit && badge(CULPRIT),
    row.partition_count === 0 && badge({ label: "idle", tone: "warn" }),
    h("small", null, name(row.instance_id ?? row.id)),
  ];
  const owned = (row) =>
    row.partition_count > 0 && hasOwners(group)
      ? PARTITIONS.linkToRows(row.id, count(row.partition_count))
      : count(row.partition_count);
  const columns = [
    { title: "Client", class: "lead", sort: "name", cell: lead },
    { title: "Host", class: "wide", cell: (row) => host(row.host) },
    ...(hasOwners(group) ? [BEHIND, lagColumn(group.members)] : []),
    numberColumn("Partitions", owned, "partitions"),
  ];
  const table = { columns, rows: group.members, total: group.member_matches, key: (row) => row.instance_id ?? row.id };
  return section(
    "Members",
    group.member_count,
    searchIn(MEMBERS, query, group.member_count, "client, host"),
    table.total === 0 ? notice("No member matches.") : MEMBERS.table(query, table),
  );
}

// Many members of a share group read one partition.
function hasOwners(group) {
  return group.protocol !== "share";
}

export function partitionSection(group, query) {
  if (group.partition_count === 0) return null;
  const flags = (row) => [row.culprit && badge(CULPRIT), row.flags.map((flag) => badge(wordsFor(FLAGS, flag)))];
  const columns = [
    { title: "Partition", class: "lead", sort: "name", cell: (row) => [name(row.topic, 249), `/${row.partition}`] },
    BEHIND,
    lagColumn(group.partitions, (row) => missed(row.lost_offsets, "lost")),
    numberColumn(hasOwners(group) ? "Committed" : "Start offset", (row) => count(row.committed)),
    numberColumn("End", (row) => count(row.end)),
    hasOwners(group) && { title: "Owner", class: "wide", cell: (row) => (row.owner ? member(row.owner) : UNKNOWN) },
    { title: "Flags", class: "flags", sort: "trouble", cell: flags },
  ].filter(Boolean);
  const key = (row) => `${row.topic}/${row.partition}`;
  const table = { columns, rows: group.partitions, total: group.partition_matches, key };
  return section(
    "Partitions",
    group.partition_count,
    searchIn(PARTITIONS, query, group.partition_count, "number, owner, flag"),
    table.total === 0 ? notice("No partition matches.") : [PARTITIONS.table(query, table), legend(group.partitions)],
  );
}

function legend(partitions) {
  const shown = Object.keys(FLAGS).filter((flag) => partitions.some(({ flags }) => flags.includes(flag)));
  const line = (flag) =>
    h("div", { "data-key": flag }, h("dt", null, badge(wordsFor(FLAGS, flag))), h("dd", null, FLAGS[flag].meaning));
  return shown.length > 0 && h("dl", { class: "legend" }, shown.map(line));
}
