// Filters and pages the events of all clusters, for the API. Pure functions, for any thread.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "render/cluster_view.h"
#include "render/listing.h"

namespace lagwatch::render {

struct EventRow {
  const ClusterView* cluster = nullptr;
  const Event* event = nullptr;
};

// What is absent or empty lets every event through.
struct EventQuery {
  std::optional<std::string> group;
  std::optional<std::string> group_id;
  std::optional<WallTime> since;  // Only later ones.
  std::optional<WallTime> until;  // None that is later.
  std::set<Event::Kind> kinds;
  Search search;
  Window window;
};

struct EventList {
  Listed<EventRow> events;                   // Newest first.
  std::map<Event::Kind, std::size_t> kinds;  // Counted before the filter on kind.
};

// Every cluster has a report.
EventList ListEvents(std::span<const ClusterView* const> clusters, const EventQuery& query);

}  // namespace lagwatch::render
