#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "lag/commit_tracker.h"
#include "model/on_demand.h"
#include "model/packed_rows.h"

namespace lagwatch::lag {

// One group's trackers on one topic as they are kept between polls, in under half the space. For
// the calculator's thread.
class PackedTrackers {
 public:
  PackedTrackers() = default;
  // `trackers` are by partition.
  explicit PackedTrackers(std::vector<CommitTracker> trackers);

  std::vector<CommitTracker> Unpack() &&;

  // The same as that of the tracker at `index`, without unpacking the rest.
  std::optional<ProbeRequest> NextRequest(std::size_t index, const PartitionLog& log,
                                          const TopicContext& context, bool may_fetch);

 private:
  struct Kept {
    std::size_t index = 0;
    CommitTracker::StandingFacts facts;
  };

  PackedRows<CommitTracker> rows_;
  std::vector<Kept> standing_;  // By index. Most trackers have none.
};

}  // namespace lagwatch::lag
