// The view of all groups.

import { choices, groupLink, linkWith } from "./address.js";
import { apiPath } from "./api.js";
import { sparkline, timeSpan } from "./chart.js";
import { clusterCards, clusterTags, emptyNotice, isOld } from "./clusters.js";
import { h } from "./dom.js";
import { behind, count, duration, plural } from "./format.js";
import { List, numberColumn } from "./list.js";
import { name } from "./names.js";
import { badge, chips, labels, listCard, notice, problem, statusBadge, sum, why } from "./parts.js";
import { countedPeriod, rebalanceRate } from "./rebalances.js";
import { STATUSES, wordsFor } from "./words.js";

const LIST = new List("groups");
const ACTIVE = Object.keys(STATUSES).filter((status) => status !== "inactive");

export const tab = "groups";
export const isList = true;

// Whoever searches for a group wants to find it, inactive or not.
function foldsInactive(query) {
  return choices(query, "status").length === 0 && !LIST.isSearched(query);
}

export function requests(query) {
  const status = foldsInactive(query) ? ACTIVE : choices(query, "status");
  return {
    main: apiPath("groups", { cluster: query.get("cluster"), status, history: true, ...LIST.parameters(query) }),
  };
}

export function title() {
  return "Consumer groups";
}

export function render({ query, clusters, answers: { main } }) {
  const tools = [LIST.searchField("group, topic, label"), !main.error && statusChips(main, query)];
  const content = main.error ? problem(main.error) : [groups(main, query, clusters), fold(main, query)];
  return [clusterCards(clusters, query), listCard(title(), tools, content)];
}

function statusChips({ statuses }, query) {
  const left = LIST.isSearched(query) ? 0 : (statuses.inactive ?? 0);
  const all = { label: left > 0 ? "Active" : "All", number: sum(statuses) - left };
  return chips({ query, parameter: "status", words: STATUSES, counts: statuses, all });
}

function fold({ statuses }, query) {
  if (!statuses.inactive || !foldsInactive(query)) return null;
  const href = linkWith({ status: "inactive", offset: null });
  return h("a", { class: "fold", href, "data-reveal": LIST.id }, `Show ${plural(statuses.inactive, "inactive group")}`);
}

function nothing({ statuses }, query, clusters) {
  if (!foldsInactive(query)) return emptyNotice(clusters, query, "No group matches.");
  if (statuses.inactive) return notice("No group is active.");
  const text = "No consumer groups can be seen. If there should be some, lagwatch doctor checks the rights.";
  return emptyNotice(clusters, query, text);
}

function groups(list, query, clusters) {
  if (list.total === 0) return nothing(list, query, clusters);
  const times = list.groups.flatMap(({ history }) => [history.time[0], history.time.at(-1)]);
  const span = timeSpan(Math.min(...times), Math.max(...times));
  const length = times.length > 0 && span.to - span.from <= 3300 ? duration(span.to - span.from) : "hour";
  const columns = [
    { title: "Status", class: "status", sort: "trouble", cell: (group) => statusBadge(group.status) },
    { title: "Group", class: "lead", sort: "name", cell: (group) => groupCell(group, clusters) },
    { title: "Behind", class: "number strong", sort: "lag_seconds", cell: behind },
    numberColumn("Lag", (group) => count(group.lag), "lag"),
    {
      title: `Lag, last ${length}`,
      class: "trend",
      cell: (group) => sparkline(group.history, span, wordsFor(STATUSES, group.status).tone),
    },
    numberColumn("Members", membersCell, "members"),
    numberColumn("Rebalances", rebalancesCell, "rebalances"),
  ];
  return LIST.table(query, {
    columns,
    rows: list.groups,
    total: list.total,
    key: (group) => `${group.cluster} ${group.id}`,
    isOld: (group) => isOld(clusters, group),
  });
}

function groupCell(group, clusters) {
  const { frequent } = group.recent_rebalances;
  return [
    h("a", { class: "name", href: groupLink(group) }, name(group.name)),
    frequent && badge({ label: `Rebalances ${rebalanceRate(group)}`, tone: "warn" }),
    clusterTags(clusters, group),
    labels(group),
    why(group),
  ];
}

function membersCell({ member_count, idle_members, consumers_needed }) {
  const short = member_count > 0 && consumers_needed > member_count;
  return [
    count(member_count),
    short && h("small", { class: "warn" }, `needs ${count(consumers_needed)}`),
    idle_members > 0 && h("small", null, `${count(idle_members)} idle`),
  ];
}

function rebalancesCell(group) {
  if (!group.rebalances_total) return count(group.rebalances_total);
  return [count(group.rebalances_total), h("small", null, countedPeriod(group))];
}
