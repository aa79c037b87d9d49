#include "lag/packed_trackers.h"

#include <utility>

#include "model/sorted.h"

namespace lagwatch::lag {

PackedTrackers::PackedTrackers(std::vector<CommitTracker> trackers) : rows_(trackers) {
  for (std::size_t index = 0; index < trackers.size(); ++index) {
    if (trackers[index].standing_facts_)
      memories_.push_back({index, std::move(trackers[index].standing_facts_)});
  }
}

std::vector<CommitTracker> PackedTrackers::Unpack() && {
  std::vector<CommitTracker> trackers = rows_.Unpack();
  for (auto& [index, memory] : memories_) trackers[index].standing_facts_ = std::move(memory);
  return trackers;
}

std::optional<ProbeRequest> PackedTrackers::NextRequest(std::size_t index, const PartitionLog& log,
                                                        const TopicContext& context,
                                                        bool may_fetch) {
  CommitTracker tracker = rows_[index];
  Kept* kept = FindSorted(memories_, index, &Kept::index);
  if (kept != nullptr) tracker.standing_facts_ = std::move(kept->memory);
  const std::optional<ProbeRequest> request = tracker.NextRequest(log, context, may_fetch);
  if (kept != nullptr) kept->memory = std::move(tracker.standing_facts_);
  return request;
}

}  // namespace lagwatch::lag
