#include "render/summary.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <isa-l/crc64.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <tuple>

namespace lagwatch::render {
namespace {

constexpr Duration kRecentSpan = std::chrono::minutes(10);

template <typename Item>
const Item* FindByName(const std::vector<Item>& items, const std::string& name) {
  const auto found = std::ranges::lower_bound(items, name, {}, &Item::name);
  return found != items.end() && found->name == name ? &*found : nullptr;
}

std::optional<std::string> GapInRow(const Report& report, const TopicLag& topic,
                                    const PartitionLag& row) {
  const Flags flags = row.flags;
  const auto on = [&](const char* problem) {
    return problem + topic.topic + "/" + std::to_string(row.partition);
  };
  if (flags.Has(Flag::kUnknown)) return on("no offsets could be read for ");
  if (flags.Has(Flag::kAheadOfLog)) return on("its commit is past the end of ");
  if (row.lag) return std::nullopt;
  const PartitionReport* log = FindPartition(report, topic.topic, row.partition);
  if (log != nullptr && log->end && log->start == log->end) return std::nullopt;
  return on(flags.Has(Flag::kUnread) ? "nobody reads " : "it has not committed on ");
}

// Of many unread partitions, only some have a row.
std::optional<std::string> GapInUnlistedRows(const Report& report, const TopicLag& topic) {
  const auto is_unread = [](const PartitionLag& row) { return row.flags.Has(Flag::kUnread); };
  const std::int32_t unread = topic.flagged[std::to_underlying(Flag::kUnread)];
  if (unread == 0 || unread == std::ranges::count_if(topic.partitions, is_unread))
    return std::nullopt;
  PartitionLag row;
  row.flags.Set(Flag::kUnread);
  for (; FindPartition(report, topic.topic, row.partition) != nullptr; ++row.partition) {
    if (std::ranges::binary_search(topic.partitions, row.partition, {}, &PartitionLag::partition))
      continue;
    if (auto gap = GapInRow(report, topic, row)) return gap;
  }
  return std::nullopt;
}

}  // namespace

Maybe<double> SumOf(const GroupReport& group, Maybe<double> TopicLag::* rate) {
  Maybe<double> sum;
  for (const TopicLag& topic : group.topics) {
    if (topic.*rate) sum = sum.Or(0) + *(topic.*rate);
  }
  return sum;
}

Maybe<std::int64_t> MemberCount(const GroupReport& group) {
  if (!group.membership) return std::nullopt;
  return std::ssize(group.membership->members);
}

bool SecondsAreLowerBound(const TopicLag& topic) {
  return topic.seconds && std::isinf(topic.uncertainty_seconds.Or(0));
}

bool SecondsAreLowerBound(const GroupReport& group) {
  return group.seconds && std::ranges::any_of(group.topics, [](const TopicLag& topic) {
           if (topic.left) return false;
           return SecondsAreLowerBound(topic) || (!topic.seconds && topic.lag_sum > 0);
         });
}

std::optional<std::string> GapInLag(const Report& report, const GroupReport& group) {
  if (group.topics.empty()) {
    if (group.status != Status::kOk) return group.reason;
    const bool may_read = MemberCount(group) != 0 &&
                          (group.membership == nullptr || group.membership->assigns_partitions);
    if (may_read) return "it has neither partitions nor commits yet";
  }
  for (const TopicLag& topic : group.topics) {
    for (const PartitionLag& partition : topic.partitions) {
      if (auto gap = GapInRow(report, topic, partition)) return gap;
    }
    if (auto gap = GapInUnlistedRows(report, topic)) return gap;
  }
  return std::nullopt;
}

const GroupReport* FindGroup(const Report& report, const std::string& name) {
  return FindByName(report.groups, name);
}

const TopicReport* FindTopic(const Report& report, const std::string& name) {
  return FindByName(report.topics, name);
}

const PartitionReport* FindPartition(const Report& report, const std::string& topic,
                                     PartitionId id) {
  const TopicReport* found = FindTopic(report, topic);
  return found != nullptr && id < std::ssize(found->partitions) ? &found->partitions[id] : nullptr;
}

const Member* FindOwner(const GroupReport& group, const PartitionLag& partition) {
  return partition.owner && group.membership ? &group.membership->members.at(*partition.owner)
                                             : nullptr;
}

bool IsWorse(const GroupReport& a, const GroupReport& b) {
  return std::tie(a.status, b.seconds, b.lag_sum) < std::tie(b.status, a.seconds, a.lag_sum);
}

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

const TopicLag* LongestBlocked(const GroupReport& group) {
  const TopicLag* longest = nullptr;
  for (const TopicLag& topic : group.topics) {
    if (topic.blocker && (longest == nullptr || topic.blocker->age > longest->blocker->age))
      longest = &topic;
  }
  return longest;
}

std::string GroupId(const std::string& name) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(name.data());
  return absl::StrCat(absl::Hex(crc64_ecma_refl(0, bytes, name.size()), absl::kZeroPad16));
}

std::string_view BareHost(std::string_view host) { return absl::StripPrefix(host, "/"); }

OffsetCount CappedSum(OffsetCount a, OffsetCount b) {
  return a + std::min(b, std::numeric_limits<OffsetCount>::max() - a);
}

std::vector<std::string_view> FlagNames(Flags flags) {
  std::vector<std::string_view> names;
  for (std::size_t index = 0; index < kFlagCount; ++index) {
    if (const auto flag = static_cast<Flag>(index); flags.Has(flag)) names.push_back(Name(flag));
  }
  return names;
}

}  // namespace lagwatch::render
