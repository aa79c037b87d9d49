#include "lag/aging.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace lagwatch::lag {
namespace {

constexpr const char* kOverdueReason = "lagwatch's next poll is overdue";

void FlagAsUnknown(TopicLag& topic) {
  topic.partitions.ChangeEach([](PartitionLag& row) { row.flags.Set(Flag::kUnknown); });
  topic.flagged[std::to_underlying(Flag::kUnknown)] =
      static_cast<std::int32_t>(topic.partitions.size());
  if (topic.seconds) topic.uncertainty_seconds = std::numeric_limits<double>::infinity();
  topic.late = false;
  topic.catchup_seconds = std::nullopt;
  topic.retention_headroom_seconds = std::nullopt;
  topic.produce_rate = std::nullopt;
  topic.consume_rate = std::nullopt;
}

void FlagAsUnknown(Report& report) {
  for (TopicReport& topic : report.topics) {
    topic.unknown_partitions = static_cast<std::int32_t>(topic.partitions.size());
    topic.write_rate = std::nullopt;
  }
  for (GroupReport& group : report.groups) {
    for (TopicLag& topic : group.topics) FlagAsUnknown(topic);
    group.standstill.reset();
    group.consumers_needed = std::nullopt;
    if (group.status != Status::kOk) continue;
    group.status = Status::kUnknown;
    group.reason = kOverdueReason;
  }
}

void Withdraw(TopicLag& topic) {
  topic.partitions.ChangeEach([](PartitionLag& row) { row = {.partition = row.partition}; });
  topic = {.topic = std::move(topic.topic),
           .partitions = std::move(topic.partitions),
           .missed = topic.missed,
           .last_progress = topic.last_progress,
           .ignored = topic.ignored,
           .left = topic.left};
}

void Withdraw(GroupReport& group) {
  for (TopicLag& topic : group.topics) Withdraw(topic);
  group.state = GroupState::kUnknown;
  group.status = Status::kUnknown;
  group.reason = kOverdueReason;
  group.life.failed_starts = 0;
  group.diagnosis = nullptr;
  group.membership = nullptr;
  group.idle_members = std::nullopt;
  group.lag_sum = std::nullopt;
  group.lag_max = std::nullopt;
  group.seconds = std::nullopt;
}

void Withdraw(Report& report) {
  report.up = false;
  report.exports_brokers = false;
  for (Broker& broker : report.brokers) broker.up.reset();
  for (TopicReport& topic : report.topics) {
    topic.described = false;
    topic.silent = false;
    for (PartitionReport& partition : topic.partitions)
      partition = {.placement = partition.placement};
  }
  for (GroupReport& group : report.groups) Withdraw(group);
}

}  // namespace

Freshness FreshnessAt(Duration age, const config::Poll& poll) {
  // A poll that waits out a silent broker and so skips a start is not yet overdue.
  const Duration overdue = (2 * poll.interval) + std::min(poll.timeout, poll.stale_after / 2);
  const Duration withdrawn = std::max(poll.stale_after, overdue + (poll.stale_after / 2));
  if (age >= withdrawn) return Freshness::kWithdrawn;
  return age >= overdue ? Freshness::kOverdue : Freshness::kFresh;
}

Report Aged(Report report, Freshness freshness) {
  if (freshness == Freshness::kWithdrawn) Withdraw(report);
  if (freshness != Freshness::kFresh) FlagAsUnknown(report);
  return report;
}

}  // namespace lagwatch::lag
