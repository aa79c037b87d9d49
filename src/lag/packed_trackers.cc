#include "lag/packed_trackers.h"

#include <utility>

#include "model/sorted.h"

namespace lagwatch::lag {

PackedTrackers::PackedTrackers(std::vector<CommitTracker> trackers) : rows_(trackers) {
  for (std::size_t index = 0; index < trackers.size(); ++index) {
    CommitTracker::StandingFacts& facts = trackers[index].standing_facts_;
    if (facts.best || facts.ahead) standing_.push_back({index, std::move(facts)});
  }
  standing_.shrink_to_fit();
}

std::vector<CommitTracker> PackedTrackers::Unpack() && {
  std::vector<CommitTracker> trackers = rows_.Unpack();
  for (auto& [index, facts] : standing_) trackers[index].standing_facts_ = std::move(facts);
  return trackers;
}

std::optional<ProbeRequest> PackedTrackers::NextRequest(std::size_t index, const PartitionLog& log,
                                                        const TopicContext& context,
                                                        bool may_fetch) {
  CommitTracker tracker = rows_[index];
  Kept* kept = FindSorted(standing_, index, &Kept::index);
  if (kept != nullptr) tracker.standing_facts_ = std::move(kept->facts);
  const std::optional<ProbeRequest> request = tracker.NextRequest(log, context, may_fetch);
  if (kept != nullptr) kept->facts = std::move(tracker.standing_facts_);
  return request;
}

}  // namespace lagwatch::lag
