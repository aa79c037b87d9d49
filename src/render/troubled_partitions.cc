#include "render/troubled_partitions.h"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <vector>

namespace lagwatch::render {
namespace {

struct Suspect {
  const TopicLag* topic;
  PartitionLag row;
};

bool NeedsALook(const GroupReport& group) {
  return IsTrouble(group.status) || group.unmeasured == Flag::kAheadOfLog ||
         std::ranges::any_of(group.topics, &TopicLag::late);
}

bool IsAtFault(const Suspect& suspect) {
  const Flags flags = suspect.row.flags;
  return flags.Has(Flag::kBehindLog) || flags.Has(Flag::kStalled) || flags.Has(Flag::kAheadOfLog) ||
         (suspect.topic->blocker && flags.Has(Flag::kOpenTransaction));
}

// Those whose flags show a fault. Without any, those that are at least half as far behind as the
// worst, in offsets or in seconds.
std::vector<Suspect> Suspects(const GroupReport& group) {
  std::vector<Suspect> suspects;
  Maybe<OffsetCount> most_lag;
  Maybe<float> most_seconds;
  for (const TopicLag& topic : group.topics) {
    if (topic.ignored) continue;
    for (const PartitionLag& row : topic.partitions) {
      suspects.push_back({&topic, row});
      most_lag = std::max(most_lag, row.lag);
      most_seconds = std::max(most_seconds, row.seconds);
    }
  }
  const bool any_at_fault = std::ranges::any_of(suspects, IsAtFault);
  std::erase_if(suspects, [&](const Suspect& suspect) {
    if (any_at_fault) return !IsAtFault(suspect);
    const PartitionLag& row = suspect.row;
    return row.lag.Or(0) <= most_lag.Or(0) / 2 && row.seconds.Or(0) <= most_seconds.Or(0) / 2;
  });
  return suspects;
}

}  // namespace

void TroubledPartitions::ChooseFor(const GroupReport& group, Instant until, Chosen& chosen) {
  std::vector<Suspect> suspects = Suspects(group);
  const auto rank = [&](const Suspect& suspect) {
    const PartitionLag& row = suspect.row;
    return std::tuple(chosen.contains({suspect.topic->topic, row.partition}),
                      row.flags.Has(Flag::kBehindLog), row.seconds, row.lag);
  };
  const auto worst = suspects | std::views::take(kWorstOfAGroup);
  std::ranges::partial_sort(suspects, worst.end(), std::greater(), rank);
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
    if (NeedsALook(group)) ChooseFor(group, now + kKeptFor, chosen);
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
