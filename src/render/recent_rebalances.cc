#include "render/recent_rebalances.h"

#include <algorithm>
#include <chrono>

namespace lagwatch::render {
namespace {

constexpr Duration kRecentSpan = std::chrono::minutes(10);

}  // namespace

RecentRebalances CountRecentRebalances(const GroupReport& group, WallTime now) {
  RecentRebalances recent;
  if (!group.recent_rebalances) return recent;
  for (const Rebalance& rebalance : *group.recent_rebalances) {
    if (now - rebalance.time > kRecentSpan) continue;
    recent.count += rebalance.count;
    recent.span = std::max(recent.span, now - rebalance.time);
  }
  return recent;
}

}  // namespace lagwatch::render
