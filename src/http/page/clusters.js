// The clusters' cards, and what the lists below them say about clusters.

import { linkWith } from "./address.js";
import { h } from "./dom.js";
import { count, duration } from "./format.js";
import { visible } from "./names.js";
import { badge, notice, tag } from "./parts.js";

export function clusterCards(clusters, query) {
  const cards = clusters.map((cluster) => card(cluster, query, clusters.length > 1));
  return h("section", { class: "clusters", "aria-label": "Clusters" }, cards);
}

function card({ name, health, old, last_poll: poll }, query, several) {
  const chosen = query.get("cluster") === name;
  const link = {
    href: linkWith({ cluster: chosen ? null : name, offset: null, until: null }),
    "aria-current": chosen && "true",
  };
  return h(
    several ? "a" : "div",
    { class: "cluster card", "data-key": `cluster ${name}`, ...(several && link) },
    h("h2", null, visible(name) || "Kafka", badge(health)),
    several && h("span", { class: "action" }, chosen ? "Show all clusters" : "Show only this cluster"),
    poll?.last_success && h("dl", { class: old ? "facts old" : "facts" }, facts(poll)),
  );
}

function facts(poll) {
  const down = poll.brokers.filter(({ up }) => up === false);
  const all = {
    Brokers: down.length > 0 ? `${down.length} of ${poll.brokers.length} down` : count(poll.brokers.length),
    Topics: count(poll.topics),
    Partitions:
      count(poll.partitions) + (poll.unknown_partitions > 0 ? ` (${count(poll.unknown_partitions)} unknown)` : ""),
    Poll: `${count(poll.duration_seconds * 1000)}ms, every ${duration(poll.interval_seconds)}`,
    "Rebalance counts": { log: "exact", poll: "lower bound", none: "off" }[poll.rebalance_source],
  };
  return Object.entries(all).map(([term, value]) => h("div", null, h("dt", null, term), h("dd", null, value)));
}

// Whether the numbers of a group, topic or event are old.
export function isOld(clusters, { cluster }) {
  return clusters.some(({ name, old }) => old && name === cluster);
}

export function clusterTags(clusters, row) {
  return [clusters.length > 1 && tag(row.cluster), isOld(clusters, row) && tag("old")];
}

// For a list without rows. `text` is true only if every cluster that the list covers answers.
export function emptyNotice(clusters, query, text) {
  const covered = clusters.filter(({ name }) => name === (query.get("cluster") ?? name));
  const silent = covered.filter(({ old, last_poll }) => old || !last_poll);
  if (silent.length === 0) return notice(text);
  const names = silent.map(({ name }) => visible(name) || "Kafka").join(", ");
  return notice(`Nothing can be shown while there is no news from ${names}.`);
}
