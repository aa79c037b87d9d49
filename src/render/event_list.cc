#include "render/event_list.h"

#include <ranges>
#include <vector>

#include "render/spelling.h"

namespace lagwatch::render {
namespace {

bool EventMatches(const Event& event, const EventQuery& query) {
  if (query.since && event.time <= *query.since) return false;
  if (query.until && event.time > *query.until) return false;
  if (query.group && event.group != *query.group) return false;
  if (query.group_id && GroupId(event.group) != *query.group_id) return false;
  const Search& search = query.search;
  return search.IsIn(event.group) || search.IsIn(event.topic) || search.IsIn(event.text);
}

bool IsNewer(const EventRow& a, const EventRow& b) { return a.event->time > b.event->time; }

}  // namespace

EventList ListEvents(std::span<const ClusterView* const> clusters, const EventQuery& query) {
  EventList list;
  std::vector<EventRow> rows;
  for (const ClusterView* cluster : clusters) {
    if (!cluster->report->events) continue;
    for (const auto& event : *cluster->report->events | std::views::reverse) {
      if (!EventMatches(*event, query)) continue;
      ++list.kinds[event->kind];
      if (query.kinds.empty() || query.kinds.contains(event->kind))
        rows.push_back({cluster, event.get()});
    }
  }
  list.events = Rank(rows, {.order = {.before = IsNewer}, .window = query.window});
  return list;
}

}  // namespace lagwatch::render
