// One group.

import { COUNT_TOPS, chart, SECONDS_TOPS } from "./chart.js";
import { h } from "./dom.js";
import { ago, behind, clock, compact, count, duration, plural, rate, UNKNOWN, visible } from "./format.js";
import { labels, name, notice, offsetIn, PAGE_SIZE, pager, STATUSES, statusBadge, table } from "./parts.js";

const MOST_LISTED = 100;

const FLAGS = {
  uncommitted: ["quiet", "Owned, but without a commit"],
  unowned: ["warn", "No member owns it"],
  unknown: ["quiet", "The last poll could not refresh it"],
  ahead_of_log: ["warn", "The commit is past the end of the log"],
  behind_log: ["bad", "Unread records were deleted"],
  stalled: ["bad", "Backlog has waited past the grace period"],
  open_transaction: ["warn", "The consumer waits for a producer's transaction"],
  trailing: ["quiet", "The backlog may be only transaction markers"],
  unread: ["warn", "It has neither an owner nor a commit"],
};

export function request(query) {
  const asked = new URLSearchParams({ limit: PAGE_SIZE, offset: offsetIn(query) });
  for (const [ours, theirs] of Object.entries({ group: "name", id: "id", cluster: "cluster" })) {
    if (query.has(ours)) asked.set(theirs, query.get(ours));
  }
  return `group?${asked}`;
}

export function title(group) {
  return group ? visible(group.name.slice(0, 100)) : "Group";
}

export function render({ query, data: group, problem, cursor }) {
  const back = h("a", { class: "back", href: "./" }, "← All groups");
  if (!group) return [back, h("section", { class: "card" }, problem)];
  return [
    back,
    heading(group),
    figures(group),
    charts(group.history, cursor),
    section("Topics", group.topics.length, topics(group)),
    section("Partitions", group.partition_count, partitions(group, offsetIn(query))),
    h(
      "div",
      { class: "pair" },
      section("Members", group.member_count, members(group)),
      section("Rebalances", group.rebalances_total, rebalances(group)),
    ),
  ];
}

function section(label, number, content) {
  return h("section", { class: "card" }, h("h2", { class: "tools" }, label, h("small", null, count(number))), content);
}

function heading(group) {
  const tags = [
    group.cluster && `cluster: ${group.cluster}`,
    `state: ${group.state}`,
    group.protocol && `protocol: ${visible(group.protocol)}`,
    group.rewinds_total > 0 && `rewinds: ${count(group.rewinds_total)}`,
  ];
  return h(
    "header",
    { class: "heading" },
    h("h1", { tabindex: -1 }, name(group.name, 1000)),
    statusBadge(group.status),
    h(
      "div",
      { class: "tags" },
      tags.filter(Boolean).map((text) => h("span", { class: "tag" }, text)),
      labels(group),
    ),
    group.reason && h("p", { class: `reason ${STATUSES[group.status].tone}` }, visible(group.reason)),
  );
}

function figures(group) {
  const figure = (term, value, note) =>
    h("div", { class: "card" }, h("dt", null, term), h("dd", null, value), h("dd", { class: "note" }, note));
  return h(
    "dl",
    { class: "figures" },
    figure("Behind", behind(group), "wait of the oldest unread record"),
    figure("Lag", count(group.lag), `${count(group.lag_max)} on the worst partition`),
    figure("Consuming", rate(group.consume_rate), `of ${rate(group.produce_rate)} produced`),
    figure("Members", count(group.member_count), group.idle_members !== null && `${count(group.idle_members)} idle`),
  );
}

function charts(history, cursor) {
  const common = { times: history.time, cursor, tops: COUNT_TOPS };
  const one = (values) => [{ values, tone: "accent" }];
  return h(
    "div",
    { class: "charts" },
    chart({ ...common, title: "Behind", series: one(history.lag_seconds), format: duration, tops: SECONDS_TOPS }),
    chart({ ...common, title: "Lag", series: one(history.lag), format: compact }),
    chart({
      ...common,
      title: "Rates",
      series: [
        { label: "Produced", values: history.produce_rate, tone: "second" },
        { label: "Consumed", values: history.consume_rate, tone: "accent" },
      ],
      format: rate,
    }),
  );
}

// At most MOST_LISTED, and a word about the rest.
function shortTable(id, columns, rows) {
  const rest = rows.length - MOST_LISTED;
  return [table(id, columns, rows.slice(0, MOST_LISTED)), rest > 0 && notice(`The JSON has ${count(rest)} more.`)];
}

function topics(group) {
  if (group.topics.length === 0) return notice("It has no commits and owns no partitions.");
  const number = (label, cell) => ({ title: label, class: "number", cell });
  const missed = (offsets, how) => offsets > 0 && h("small", { class: "bad" }, `${count(offsets)} ${how}`);
  const lag = (topic) => [
    count(topic.lag),
    missed(Math.max(topic.lost_offsets, topic.missed_offsets_total.deleted), "lost"),
    missed(topic.missed_offsets_total.skipped, "skipped"),
  ];
  const columns = [
    {
      title: "Topic",
      class: "lead",
      cell: (topic) => [name(topic.name), topic.ignored && h("span", { class: "tag" }, "left out of the status")],
    },
    { title: "Behind", class: "number strong", cell: behind },
    number("Lag", lag),
    number("Produced", (topic) => rate(topic.produce_rate)),
    number("Consumed", (topic) => rate(topic.consume_rate)),
    number("Caught up in", (topic) => duration(topic.catchup_seconds)),
    number("Retention left", (topic) => duration(topic.retention_headroom_seconds)),
    number("Last progress", (topic) => ago(topic.last_progress, group.polled_at)),
  ];
  const worstFirst = group.topics.toSorted((a, b) => b.lag_seconds - a.lag_seconds || b.lag - a.lag);
  return shortTable("topics", columns, worstFirst);
}

function flag(key) {
  const [tone, meaning] = FLAGS[key] ?? ["quiet"];
  return h("span", { class: `badge ${tone}`, title: meaning }, key.replaceAll("_", " "));
}

function partitions(group, offset) {
  if (group.partition_count === 0) return notice("None.");
  const bounded = new Set(group.topics.filter((topic) => topic.lag_seconds_is_lower_bound).map((topic) => topic.name));
  const age = (row) => behind({ ...row, lag_seconds_is_lower_bound: row.lag_seconds > 0 && bounded.has(row.topic) });
  const owner = ({ owner: member }) =>
    member ? h("span", { title: visible(member.id) }, name(member.client_id), " ", host(member)) : UNKNOWN;
  const columns = [
    { title: "Partition", class: "lead", cell: (row) => [name(row.topic), ` / ${row.partition}`] },
    { title: "Behind", class: "number strong", cell: age },
    { title: "Lag", class: "number", cell: (row) => count(row.lag) },
    { title: "Committed", class: "number", cell: (row) => count(row.committed) },
    { title: "End", class: "number", cell: (row) => count(row.end) },
    { title: "Owner", class: "wide", cell: owner },
    { title: "Flags", class: "wide flags", cell: (row) => row.flags.map(flag) },
  ];
  return [table("partitions", columns, group.partitions), pager(offset, group.partition_count)];
}

function host(member) {
  return h("span", { class: "muted" }, visible(member.host.replace(/^\//, "")));
}

function members(group) {
  if (group.members === null) return notice("Kafka does not tell this group's members.");
  if (group.members.length === 0) return notice("None.");
  const idle = (member) => member.partition_count === 0;
  const columns = [
    {
      title: "Client",
      class: "lead",
      cell: (member) => [name(member.client_id), h("small", null, name(member.instance_id ?? member.id))],
    },
    { title: "Host", cell: host },
    {
      title: "Partitions",
      class: "number",
      cell: (member) => (idle(member) ? h("span", { class: "badge warn" }, "idle") : count(member.partition_count)),
    },
  ];
  const idleFirst = group.members.toSorted((a, b) => idle(b) - idle(a));
  return shortTable("members", columns, idleFirst);
}

function rebalances(group) {
  if (group.rebalances.length === 0) return notice("None seen since lagwatch began to watch this group.");
  const who = (verb, tone, names, total) => [
    names.map((member) => h("small", null, h("b", { class: tone }, `${verb} `), name(member))),
    total > names.length && h("small", null, `${count(total - names.length)} more ${verb}`),
  ];
  const entry = (rebalance) =>
    h(
      "li",
      null,
      h("b", null, clock(rebalance.time)),
      h(
        "span",
        { class: "muted" },
        ` ${ago(rebalance.time, group.polled_at)}`,
        rebalance.count > 1 && ` · ${plural(rebalance.count, "rebalance")}`,
        rebalance.partitions_moved > 0 && ` · ${plural(rebalance.partitions_moved, "partition")} moved`,
      ),
      who("joined", "good", rebalance.joined, rebalance.joined_count),
      who("left", "bad", rebalance.left, rebalance.left_count),
    );
  return h("ol", { id: "rebalances", class: "timeline", tabindex: 0 }, group.rebalances.toReversed().map(entry));
}
