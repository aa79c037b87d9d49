#include "render/troubled_partitions.h"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <vector>

namespace lagwatch::render {
namespace {

struct TopicPartition {
  const TopicLag* topic;
  PartitionLag row;
};

bool NeedsPartitionSeries(const GroupReport& group) {
  return IsTrouble(group.status) || group.unmeasured == Flag::kAheadOfLog ||
         std::ranges::any_of(group.topics, &TopicLag::late);
}

bool IsAtFault(const TopicPartition& partition) {
  const Flags flags = partition.row.flags;
  return flags.Has(Flag::kBehindLog) || flags.Has(Flag::kStalled) || flags.Has(Flag::kAheadOfLog) ||
         (partition.topic->blocker && flags.Has(Flag::kOpenTransaction));
}

// Those whose flags show a fault. Without any, those that are at least half as far behind as the
// worst, in offsets or in seconds.
std::vector<TopicPartition> WorstPartitions(const GroupReport& group) {
  std::vector<TopicPartition> partitions;
  Maybe<OffsetCount> most_lag;
  Maybe<float> most_seconds;
  for (const TopicLag& topic : group.topics) {
    if (topic.ignored) continue;
    for (const PartitionLag& row : topic.partitions) {
      partitions.push_back({&topic, row});
      most_lag = std::max(most_lag, row.lag);
      most_seconds = std::max(most_seconds, row.seconds);
    }
  }
  const bool any_at_fault = std::ranges::any_of(partitions, IsAtFault);
  std::erase_if(partitions, [&](const TopicPartition& partition) {
    if (any_at_fault) return !IsAtFault(partition);
    const PartitionLag& row = partition.row;
    return row.lag.Or(0) <= most_lag.Or(0) / 2 && row.seconds.Or(0) <= most_seconds.Or(0) / 2;
  });
  return partitions;
}

}  // namespace

void TroubledPartitions::ChooseFor(const GroupReport& group, Instant until, Chosen& chosen) {
  std::vector<TopicPartition> partitions = WorstPartitions(group);
  const auto rank = [&](const TopicPartition& partition) {
    const PartitionLag& row = partition.row;
    return std::tuple(chosen.contains({partition.topic->topic, row.partition}),
                      row.flags.Has(Flag::kBehindLog), row.seconds, row.lag);
  };
  const auto worst = partitions | std::views::take(kWorstOfAGroup);
  std::ranges::partial_sort(partitions, worst.end(), std::greater(), rank);
  for (const auto& [topic, row] : worst) chosen[{topic->topic, row.partition}] = until;
  if (group.diagnosis && group.diagnosis->partition)
    chosen[{group.diagnosis->topic, *group.diagnosis->partition}] = until;
}

void TroubledPartitions::Choose(Report& report) {
  const Instant now = report.taken.steady;
  decltype(by_group_) kept;
  for (GroupReport& group : report.groups) {
    Chosen chosen;
    if (auto earlier = by_group_.extract(group.name)) chosen = std::move(earlier.mapped());
    std::erase_if(chosen, [&](const auto& entry) { return entry.second <= now; });
    if (NeedsPartitionSeries(group)) ChooseFor(group, now + kKeptFor, chosen);
    for (TopicLag& topic : group.topics) {
      topic.partitions.ChangeEach([&](PartitionLag& row) {
        row.served = !chosen.empty() && chosen.contains({topic.topic, row.partition});
      });
    }
    if (!chosen.empty()) kept.emplace_hint(kept.end(), group.name, std::move(chosen));
  }
  by_group_ = std::move(kept);
}

}  // namespace lagwatch::render
