#include "diagnosis/overload.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "diagnosis/report_facts.h"

namespace lagwatch::diagnosis {

// An overloaded member leaves partitions waiting too, but then most of its partitions are behind.
bool HasStandingCommit(const GroupReport& group, const Readers& all, const Timing& timing) {
  const std::span<const Reader> readers = all.All();
  if (!group.standstill || readers.empty()) return false;
  const Duration interval =
      std::ranges::max(readers | std::views::transform(&Reader::CommitInterval));
  const Duration allowed = interval + timing.BehindAge();
  if (interval == Duration(0) || group.standstill->length <= allowed) return false;

  std::vector<std::int32_t> behind(readers.size());
  std::optional<PartitionLag> oldest;
  for (const TopicLag& topic : Judged(group)) {
    for (const PartitionLag& row : topic.partitions) {
      if (!HasReadableBacklog(row) || row.seconds.Or(0) <= Seconds(allowed)) continue;
      if (const Maybe<std::int32_t> index = all.IndexOf(row)) ++behind[*index];
      if (!oldest || row.seconds > oldest->seconds) oldest = row;
    }
  }
  const Maybe<std::int32_t> index = oldest ? all.IndexOf(*oldest) : std::nullopt;
  if (!index) return true;
  const Reader& reader = readers[*index];
  return !reader.IsBehind() || 2 * behind[*index] <= reader.Partitions();
}

// A consumer works through all that it has fetched of one partition before it turns to the next.
// When it is far too slow, each stalls in turn, and those that move are behind as well.
bool StarvesItsPartitions(const GroupReport& group, const Readers& all,
                          std::span<const Progress> partitions, Instant now, const Timing& timing) {
  const std::span<const Reader> readers = all.All();
  if (group.status == Status::kStopped || all.Pooled() || readers.empty()) return false;
  std::vector<bool> overloaded(readers.size());
  for (const Progress& progress : partitions) {
    const PartitionLag& row = progress.row;
    if (progress.state != Progress::State::kMoving || !row.owner) continue;
    const Reader& reader = readers[*row.owner];
    const Duration allowed = reader.CommitInterval() + (timing.window / 2);
    if (!HasReadableBacklog(row) || row.seconds.Or(0) <= Seconds(allowed)) continue;
    const auto pace = reader.GetPace(now, timing, false);
    if (pace && pace->course == Pace::Course::kLosing) overloaded[*row.owner] = true;
  }
  return std::ranges::all_of(partitions, [&](const Progress& progress) {
    const Maybe<std::int32_t> owner = progress.row.owner;
    return progress.state != Progress::State::kStalled || (owner && overloaded[*owner]);
  });
}

}  // namespace lagwatch::diagnosis
