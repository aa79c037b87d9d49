// What the page, the API and `describe` say about a whole group, and the order they list things in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/report.h"

namespace lagwatch::render {

// Over the topics where it is known.
Maybe<double> SumOf(const GroupReport& group, Maybe<double> TopicLag::* rate);
Maybe<std::int64_t> MemberCount(const GroupReport& group);

// Whether the true lag in seconds may be any amount above the reported one.
bool SecondsAreLowerBound(const TopicLag& topic);
bool SecondsAreLowerBound(const GroupReport& group);

// Why the group may have more backlog than its lag says; none if the lag covers all it reads.
std::optional<std::string> GapInLag(const Report& report, const GroupReport& group);

// These give null for what the report does not hold.
const GroupReport* FindGroup(const Report& report, const std::string& name);
const TopicReport* FindTopic(const Report& report, const std::string& name);
const PartitionReport* FindPartition(const Report& report, const std::string& topic,
                                     PartitionId id);
const Member* FindOwner(const GroupReport& group, const PartitionLag& partition);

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
std::string GroupId(const std::string& name);

// Without the slash that Kafka puts before a client's address.
std::string_view BareHost(std::string_view host);

// Of two counts that are not negative. It stops at the largest count there is.
OffsetCount CappedSum(OffsetCount a, OffsetCount b);

std::vector<std::string_view> FlagNames(Flags flags);

}  // namespace lagwatch::render
