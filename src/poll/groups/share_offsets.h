// Asks coordinators for share groups' start offsets and lag.
//
// A coordinator answers only when other brokers have answered it, and a broker serves a connection
// in order. So these requests have connections of their own, and cannot hold up other groups.
#pragma once

#include <span>

#include "poll/groups/group_reader.h"

namespace lagwatch::poll {

// Replaces the commits, which are none, in each answer that is about a share group. Blocks until
// `deadline` at most. A failure becomes the error of that answer's commits. For the cluster's
// thread.
void ReadShareOffsets(const PollContext& poll, std::span<const GroupQuery> queries,
                      std::span<GroupAnswer> answers, Instant deadline);

}  // namespace lagwatch::poll
