// The clusters' health, and their groups.

import { sparkline, timeSpan } from "./chart.js";
import { h } from "./dom.js";
import { ago, behind, count, duration, visible } from "./format.js";
import {
  groupLink,
  labels,
  linkWith,
  name,
  notice,
  offsetIn,
  PAGE_SIZE,
  pager,
  STATUSES,
  statusBadge,
  table,
} from "./parts.js";

export function request(query) {
  const asked = new URLSearchParams({ history: true, limit: PAGE_SIZE, offset: offsetIn(query) });
  for (const key of ["cluster", "search", "status", "sort", "reverse"]) {
    if (query.has(key)) asked.set(key, query.get(key));
  }
  return `groups?${asked}`;
}

export function title() {
  return "Consumer groups";
}

export function render({ query, clusters, data, problem }) {
  return [
    h(
      "section",
      { class: "clusters", "aria-label": "Clusters" },
      clusters.map((cluster) => clusterCard(cluster, query, clusters.length > 1)),
    ),
    h(
      "section",
      { class: "card" },
      h(
        "div",
        { class: "tools" },
        h("h1", { tabindex: -1 }, title()),
        h("input", {
          id: "search",
          type: "search",
          placeholder: "Search groups, topics, labels",
          "aria-label": "Search groups, topics and labels",
          "aria-keyshortcuts": "/",
          maxlength: 500,
          autocomplete: "off",
          spellcheck: "false",
          value: query.get("search"),
        }),
        data && statusFilter(data.statuses, query.get("status")),
      ),
      data ? groups(data, query, clusters) : problem,
    ),
  ];
}

function health(poll) {
  if (!poll) return ["quiet", "Connecting"];
  if (!poll.up) return ["bad", "Unreachable"];
  const degraded = poll.brokers.some(({ up }) => up === false) || poll.unknown_partitions > 0;
  return degraded ? ["warn", "Degraded"] : ["good", "Connected"];
}

function clusterCard(cluster, query, several) {
  const poll = cluster.last_poll;
  const [tone, word] = health(poll);
  const chosen = query.get("cluster") === cluster.name;
  const link = {
    href: linkWith({ cluster: chosen ? null : cluster.name, offset: null }),
    "aria-current": chosen && "true",
    "data-key": `cluster ${cluster.name}`,
  };
  return h(
    several ? "a" : "div",
    { class: "cluster card", ...(several && link) },
    h("h2", null, cluster.name || "Kafka", h("span", { class: `badge ${tone}` }, word)),
    poll?.last_success && h("dl", null, clusterFacts(poll)),
  );
}

function clusterFacts(poll) {
  const down = poll.brokers.filter(({ up }) => up === false);
  const facts = {
    Brokers: down.length > 0 ? `${down.length} of ${poll.brokers.length} down` : count(poll.brokers.length),
    Topics: count(poll.topics),
    Partitions:
      count(poll.partitions) + (poll.unknown_partitions > 0 ? ` (${count(poll.unknown_partitions)} unknown)` : ""),
    Poll: `${count(poll.duration_seconds * 1000)} ms, every ${duration(poll.interval_seconds)}`,
    "Rebalance counts": { log: "exact", poll: "lower bound", none: "off" }[poll.rebalance_source],
  };
  return Object.entries(facts).map(([term, value]) => h("div", null, h("dt", null, term), h("dd", null, value)));
}

function statusFilter(counts, chosen) {
  const chip = (status, label, tone, number) =>
    h(
      "a",
      {
        class: `chip ${tone}`,
        href: linkWith({ status, offset: null }),
        "aria-current": status === chosen && "true",
        "data-key": `status ${status}`,
      },
      label,
      h("b", null, count(number)),
    );
  const all = Object.values(counts).reduce((sum, number) => sum + number, 0);
  return h(
    "nav",
    { class: "chips", "aria-label": "Filter by status" },
    chip(null, "All", "", all),
    Object.entries(STATUSES)
      .filter(([status]) => counts[status] || status === chosen)
      .map(([status, { label, tone }]) => chip(status, label, tone, counts[status] ?? 0)),
  );
}

function sortable(query, sort, column) {
  const active = (query.get("sort") ?? "status") === sort;
  const reversed = active && query.get("reverse") === "true";
  const direction = (sort === "name") === reversed ? "descending" : "ascending";
  const href = linkWith({ sort, reverse: active && !reversed ? "true" : null, offset: null });
  const heading = h(
    "th",
    { class: column.class, scope: "col", "aria-sort": active && direction },
    h("a", { href, "data-key": `sort ${sort}` }, column.title),
  );
  return { ...column, heading };
}

function groups(data, query, clusters) {
  const rest = pager(offsetIn(query), data.total);
  if (data.groups.length === 0) {
    if (query.has("search") || query.has("status") || rest) return [notice("No group matches."), rest];
    if (!clusters.some(({ last_poll }) => last_poll?.up)) return notice("Groups appear once Kafka answers.");
    return notice("No consumer groups can be seen. If there should be some, lagwatch doctor checks the rights.");
  }
  const times = data.groups.flatMap(({ history }) => [history.time[0], history.time.at(-1)]);
  const span = timeSpan(Math.min(...times), Math.max(...times));
  const columns = [
    sortable(query, "status", { title: "Status", class: "status", cell: (group) => statusBadge(group.status) }),
    sortable(query, "name", { title: "Group", class: "lead", cell: (group) => groupCell(group, clusters.length > 1) }),
    sortable(query, "lag_seconds", { title: "Behind", class: "number strong", cell: behind }),
    sortable(query, "lag", { title: "Lag", class: "number", cell: (group) => count(group.lag) }),
    {
      title: `Lag, last ${span.to - span.from > 3300 ? "hour" : duration(span.to - span.from)}`,
      class: "trend",
      cell: (group) => sparkline(group.history, span, STATUSES[group.status].tone),
    },
    sortable(query, "members", { title: "Members", class: "number", cell: membersCell }),
    sortable(query, "rebalances", { title: "Rebalances", class: "number", cell: rebalancesCell }),
  ];
  return [table("groups", columns, data.groups), rest];
}

function groupCell(group, withCluster) {
  return [
    h("a", { class: "name", href: groupLink(group), "data-key": `${group.cluster} ${group.id}` }, name(group.name)),
    withCluster && h("span", { class: "tag" }, group.cluster),
    labels(group),
    group.reason && h("small", { class: "reason" }, visible(group.reason)),
  ];
}

function membersCell(group) {
  return [count(group.member_count), group.idle_members > 0 && h("small", null, `${count(group.idle_members)} idle`)];
}

function rebalancesCell(group) {
  const last = group.last_rebalance;
  return [count(group.rebalances_total), last !== null && h("small", null, ago(last, group.polled_at))];
}
