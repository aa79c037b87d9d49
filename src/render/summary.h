// What the page, the API and `describe` say about a whole group, and the order they list things in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/report.h"
#include "model/report_queries.h"
#include "model/unknown_lag.h"

namespace lagwatch::render {

// By status, then by lag in seconds, then by lag.
bool IsWorse(const GroupReport& a, const GroupReport& b);

// A group's rebalances of the last ten minutes, as far as its report lists them.
struct RecentRebalances {
  std::int64_t count = 0;
  Duration span{};  // From the first of them to the poll.

  // A deployment is a burst of rebalances too, and is worth pointing out while it lasts.
  [[nodiscard]] bool AreFrequent() const { return count >= 5; }
};

RecentRebalances CountRecentRebalances(const GroupReport& group, WallTime now);

// The topic with the oldest of the transactions that block the group; null if none does.
const TopicLag* LongestBlocked(const GroupReport& group);

// A short stand-in for a name that is too long for a URL.
std::string GroupId(std::string_view name);

// Without the slash that Kafka puts before a client's address.
std::string_view BareHost(std::string_view host);

std::vector<std::string_view> FlagNames(Flags flags);

}  // namespace lagwatch::render
