// Tells a commit that is stuck from one that waits its turn with an overloaded member. Pure
// functions, for any thread.
#pragma once

#include <span>

#include "diagnosis/commit_watch.h"
#include "diagnosis/consumers.h"
#include "diagnosis/timing.h"
#include "model/report.h"

namespace lagwatch::diagnosis {

// Whether some commit is overdue, stalled or not, and overload does not explain it.
bool HasStandingCommit(const GroupReport& group, const Consumers& all, const Timing& timing);

// Whether overload explains every stalled partition.
bool StarvesItsPartitions(const GroupReport& group, const Consumers& all,
                          std::span<const CommitProgress> partitions, Instant now,
                          const Timing& timing);

}  // namespace lagwatch::diagnosis
