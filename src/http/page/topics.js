// The view of all topics.

import { topicLink } from "./address.js";
import { apiPath } from "./api.js";
import { clusterCards, clusterTags, emptyNotice, isOld } from "./clusters.js";
import { h } from "./dom.js";
import { ago, count, plural, rate } from "./format.js";
import { List, numberColumn } from "./list.js";
import { name } from "./names.js";
import { badge, listCard, problem, statusBadge } from "./parts.js";

const LIST = new List("topics");

export const tab = "topics";
export const isList = true;

export function requests(query) {
  return { main: apiPath("topics", { cluster: query.get("cluster"), ...LIST.parameters(query) }) };
}

export function title() {
  return "Topics";
}

export function render({ query, clusters, answers: { main } }) {
  const content = main.error ? problem(main.error) : topics(main, query, clusters);
  return [clusterCards(clusters, query), listCard(title(), LIST.searchField("name"), content)];
}

export function topicBadges(topic) {
  const unread = topic.unread_partition_count;
  const hasReaders = topic.active_group_count > 0;
  return [
    topic.silent && badge({ label: "Silent", tone: "bad" }),
    !hasReaders && badge({ label: "No readers", tone: "quiet" }),
    hasReaders && unread > 0 && badge({ label: `${plural(unread, "partition")} unread`, tone: "warn" }),
  ];
}

function topics(list, query, clusters) {
  if (list.total === 0)
    return emptyNotice(clusters, query, LIST.isSearched(query) ? "No topic matches." : "No topics can be seen.");
  const lead = (topic) => [
    h("a", { class: "name", href: topicLink(topic.name, topic.cluster) }, name(topic.name, 249)),
    topicBadges(topic),
    clusterTags(clusters, topic),
  ];
  const columns = [
    { title: "Topic", class: "lead", sort: "name", cell: lead },
    numberColumn("Written", (topic) => rate(topic.write_rate), "write_rate"),
    numberColumn("Last write", (topic) => ago(topic.last_write, topic.polled_at)),
    numberColumn("Partitions", (topic) => count(topic.partition_count), "partitions"),
    numberColumn("Readers", (topic) => count(topic.active_group_count), "readers"),
    {
      title: "Worst reader",
      class: "flags",
      sort: "trouble",
      cell: (topic) => topic.worst_status && statusBadge(topic.worst_status),
    },
  ];
  return LIST.table(query, {
    columns,
    rows: list.topics,
    total: list.total,
    key: (topic) => `${topic.cluster} ${topic.name}`,
    isOld: (topic) => isOld(clusters, topic),
  });
}
