// The view of all events.

import { choices } from "./address.js";
import { apiPath } from "./api.js";
import { clusterCards, emptyNotice } from "./clusters.js";
import { eventParameters, eventTable } from "./event_table.js";
import { List } from "./list.js";
import { chips, listCard, problem, sum } from "./parts.js";
import { EVENT_KINDS } from "./words.js";

const LIST = new List("events");

export const tab = "events";
export const isList = true;

export function requests(query) {
  const filters = { cluster: query.get("cluster"), search: query.get("search"), kind: query.get("kind") };
  return { main: apiPath("events", { ...filters, ...eventParameters(LIST, query) }) };
}

export function title() {
  return "Events";
}

export function render({ query, clusters, answers: { main } }) {
  const tools = [LIST.searchField("group, topic, text"), !main.error && kindChips(main, query)];
  const content = main.error ? problem(main.error) : events(main, query, clusters);
  return [clusterCards(clusters, query), listCard(title(), tools, content)];
}

function kindChips({ kinds }, query) {
  const all = { label: "All", number: sum(kinds) };
  return chips({ query, parameter: "kind", words: EVENT_KINDS, counts: kinds, all });
}

function events(list, query, clusters) {
  if (list.total > 0) return eventTable(LIST, query, list, clusters, true);
  const filtered = LIST.isSearched(query) || choices(query, "kind").length > 0;
  return emptyNotice(clusters, query, filtered ? "No event matches." : "Nothing has happened since lagwatch started.");
}
