// Questions that one report answers by itself. Ignored topics never count. Pure functions, for any
// thread.
#pragma once

#include <ranges>

#include "model/report.h"

namespace lagwatch::diagnosis {

// The topics that the group's status is about.
inline auto Judged(const GroupReport& group) {
  return group.topics | std::views::filter([](const TopicLag& topic) { return !topic.ignored; });
}

// Whether there are records on the partition that the group could read now.
bool HasReadableBacklog(const PartitionLag& row);
// Whether this poll read all that the group's status rests on.
bool IsFresh(const GroupReport& group);
bool AnyFlagged(const GroupReport& group, Flag flag);
bool AnyBacklog(const GroupReport& group);
// Whether some partition has waited behind an open transaction for longer than `limit`.
bool IsHeldUp(const GroupReport& group, Duration limit);

}  // namespace lagwatch::diagnosis
