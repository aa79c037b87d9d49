#include "diagnosis/overload.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "diagnosis/report_facts.h"

namespace lagwatch::diagnosis {

// An overloaded member leaves partitions waiting too, but then most of its partitions are behind.
bool HasStandingCommit(const GroupReport& group, const Consumers& all, const Timing& timing) {
  const std::span<const Consumer> consumers = all.All();
  if (!group.standstill || consumers.empty()) return false;
  const Duration interval =
      std::ranges::max(consumers | std::views::transform(&Consumer::CommitInterval));
  const Duration allowed = interval + timing.BehindAge();
  if (interval == Duration(0) || group.standstill->length <= allowed) return false;

  std::vector<std::int32_t> behind(consumers.size());
  std::optional<PartitionLag> oldest;
  for (const TopicLag& topic : Judged(group)) {
    for (const PartitionLag& row : topic.partitions) {
      if (!HasReadableBacklog(row) || row.seconds.Or(0) <= Seconds(allowed)) continue;
      const Maybe<std::int32_t> index = all.IndexOf(row);
      if (index) ++behind[*index];
      if (!oldest || row.seconds > oldest->seconds) oldest = row;
    }
  }
  const Maybe<std::int32_t> index = oldest ? all.IndexOf(*oldest) : std::nullopt;
  if (!index) return true;
  const Consumer& consumer = consumers[*index];
  return !consumer.IsBehind() || 2 * behind[*index] <= consumer.Partitions();
}

// A consumer works through all that it has fetched of one partition before it turns to the next.
// When it is far too slow, each stalls in turn, and those that move are behind as well.
bool StarvesItsPartitions(const GroupReport& group, const Consumers& all,
                          std::span<const CommitProgress> partitions, Instant now,
                          const Timing& timing) {
  const std::span<const Consumer> consumers = all.All();
  if (group.status == Status::kStopped || all.Pooled() || consumers.empty()) return false;
  std::vector<bool> overloaded(consumers.size());
  for (const CommitProgress& progress : partitions) {
    const PartitionLag& row = progress.row;
    if (progress.state != CommitProgress::State::kMoving || !row.owner) continue;
    const Consumer& consumer = consumers[*row.owner];
    const Duration allowed = consumer.CommitInterval() + (timing.window / 2);
    if (!HasReadableBacklog(row) || row.seconds.Or(0) <= Seconds(allowed)) continue;
    const auto pace = consumer.GetPace(now, timing, false);
    if (pace && pace->direction == Pace::Direction::kLosing) overloaded[*row.owner] = true;
  }
  return std::ranges::all_of(partitions, [&](const CommitProgress& progress) {
    const Maybe<std::int32_t> owner = progress.row.owner;
    return progress.state != CommitProgress::State::kStalled || (owner && overloaded[*owner]);
  });
}

}  // namespace lagwatch::diagnosis
