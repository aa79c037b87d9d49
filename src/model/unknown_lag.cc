#include "model/unknown_lag.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <cmath>

#include "model/report_queries.h"

namespace lagwatch {
namespace {

std::optional<std::string> GapInRow(const Report& report, const TopicLag& topic,
                                    const PartitionLag& row) {
  const Flags flags = row.flags;
  const auto on = [&](const char* problem) {
    return absl::StrCat(problem, topic.topic, "/", row.partition);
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
  const std::int32_t unread = topic.Flagged(Flag::kUnread);
  if (unread == 0 || unread == std::ranges::count_if(topic.partitions, is_unread))
    return std::nullopt;
  PartitionLag row;
  row.flags.Set(Flag::kUnread);
  for (; FindPartition(report, topic.topic, row.partition) != nullptr; ++row.partition) {
    if (topic.partitions.Find(row.partition)) continue;
    if (auto gap = GapInRow(report, topic, row)) return gap;
  }
  return std::nullopt;
}

}  // namespace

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
    if (group.status != Status::kOk) return group.reason.ToString();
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

}  // namespace lagwatch
