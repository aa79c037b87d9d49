#include "diagnosis/report_facts.h"

#include <algorithm>
#include <utility>

namespace lagwatch::diagnosis {

bool HasReadableBacklog(const PartitionLag& row) {
  if (row.flags.Has(Flag::kOpenTransaction) || row.flags.Has(Flag::kTrailing)) return false;
  return row.seconds ? *row.seconds > 0 : row.lag > 0;
}

bool IsFresh(const GroupReport& group) {
  return std::ranges::all_of(group.topics, [](const TopicLag& topic) {
    return topic.ignored || topic.Flagged(Flag::kUnknown) == 0;
  });
}

bool AnyFlagged(const GroupReport& group, Flag flag) {
  return std::ranges::any_of(Judged(group),
                             [&](const TopicLag& topic) { return topic.Flagged(flag) > 0; });
}

bool AnyBacklog(const GroupReport& group) {
  return std::ranges::any_of(Judged(group), [](const TopicLag& topic) {
    return std::ranges::any_of(topic.partitions, HasReadableBacklog);
  });
}

bool IsHeldUp(const GroupReport& group, Duration limit) {
  return std::ranges::any_of(Judged(group), [&](const TopicLag& topic) {
    return std::ranges::any_of(topic.partitions, [&](const PartitionLag& row) {
      return row.flags.Has(Flag::kOpenTransaction) && row.seconds.Or(0) > Seconds(limit);
    });
  });
}

}  // namespace lagwatch::diagnosis
