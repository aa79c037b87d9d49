// Why a group, or a part of it, gets no further. A function gives none if no rule of its own
// applies. Pure functions, for any thread.
#pragma once

#include <optional>
#include <span>

#include "diagnosis/commit_watch.h"
#include "model/diagnosis.h"
#include "model/report.h"

namespace lagwatch::diagnosis {

// For causes that the group's report shows by itself: a missing group, a crash loop, an open
// transaction, a group that is not ready, a rebalance, or a replay loop.
std::optional<Diagnosis> ExplainFromReport(const GroupReport& group, WallTime now);

// None unless some partition is stalled.
std::optional<Diagnosis> ExplainStall(const GroupReport& group,
                                      std::span<const CommitProgress> partitions, WallTime now);

}  // namespace lagwatch::diagnosis
