// Filters, sorts and pages the groups of all clusters. Pure functions, for any thread.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <span>

#include "render/cluster_view.h"
#include "render/listing.h"

namespace lagwatch::render {

struct GroupList {
  Listed<GroupRow> groups;
  std::map<Status, std::size_t> statuses;  // Counted before the filter on status.
};

// By status, then by lag in seconds, then by lag.
bool IsWorse(const GroupReport& a, const GroupReport& b);

// The first is the default.
std::span<const Order<GroupRow>> GroupOrders();

// Every cluster has a report. No `statuses` means all of them.
GroupList ListGroups(std::span<const ClusterView* const> clusters, const ListQuery<GroupRow>& query,
                     const std::set<Status>& statuses);

}  // namespace lagwatch::render
