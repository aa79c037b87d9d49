// A table of events, newest first.

import { groupLink } from "./address.js";
import { h } from "./dom.js";
import { ago, clock } from "./format.js";
import { name, sentence } from "./names.js";
import { badge, tag } from "./parts.js";
import { EVENT_KINDS, wordsFor } from "./words.js";

export function eventParameters(list, query) {
  return { offset: list.offset(query), limit: list.size, until: list.get(query, "until") };
}

export function eventTable(list, query, { events, total }, clusters, withGroups) {
  const now = (event) => {
    const cluster = clusters.find((candidate) => candidate.name === event.cluster);
    return cluster?.last_poll ? cluster.last_poll.time + cluster.age : event.time;
  };
  const when = (event) => [h("time", null, clock(event.time)), h("small", null, ago(event.time, now(event)))];
  const group = (event) => [
    h("a", { class: "name", href: groupLink({ ...event, name: event.group, id: event.group_id }) }, name(event.group)),
    clusters.length > 1 && tag(event.cluster),
  ];
  const columns = [
    { title: "Time", class: "time", cell: when },
    { title: "Kind", class: "status", cell: (event) => badge(wordsFor(EVENT_KINDS, event.kind)) },
    withGroups && { title: "Group", class: "lead", cell: group },
    { title: "What happened", class: "text", cell: (event) => sentence(event.text) },
  ].filter(Boolean);
  return list.table(query, {
    columns,
    rows: events,
    total,
    key: (event) => [event.cluster, event.time, event.kind, event.group_id, event.topic].join(" "),
    // New events must not push those that have been read on to the next page.
    pin: { until: list.get(query, "until") ?? events[0]?.time ?? null },
  });
}
