// Whether a group has rebalanced often of late. A pure function, for any thread.
#pragma once

#include <cstdint>

#include "model/report.h"

namespace lagwatch::render {

// A group's rebalances of the last ten minutes, as far as its report lists them.
struct RecentRebalances {
  std::int64_t count = 0;
  Duration span{};  // From the first of them to the poll.

  // A deployment is a burst of rebalances too, and is worth pointing out while it lasts.
  [[nodiscard]] bool AreFrequent() const { return count >= 5; }
};

RecentRebalances CountRecentRebalances(const GroupReport& group, WallTime now);

}  // namespace lagwatch::render
