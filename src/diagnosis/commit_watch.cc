#include "diagnosis/commit_watch.h"

#include <algorithm>
#include <cassert>
#include <ranges>

#include "model/sorted.h"

namespace lagwatch::diagnosis {

std::vector<CommitWatch::Row> CommitWatch::MatchRows(const TopicLag& topic) const {
  static const Topic unseen;
  const Topic* found = FindSorted(topics_, topic.topic, &Topic::name);
  const PackedRows<Row>& known = (found != nullptr ? *found : unseen).rows;
  std::vector<Row> rows = known.Unpack();
  if (std::ranges::equal(rows, topic.partitions, {}, &Row::partition, &PartitionLag::partition))
    return rows;
  rows.clear();
  for (const PartitionLag& lag : topic.partitions)
    rows.push_back(known.Find(lag.partition).value_or(Row{lag.partition, lag.committed}));
  return rows;
}

void CommitWatch::Note(const GroupReport& group, Moment now, Duration grace) {
  std::vector<Topic> topics;
  topics.reserve(group.topics.size());
  const Duration stood = group.standstill ? std::min(group.standstill->length, grace) : Duration(0);
  const bool inherited = !group.standstill || group.standstill->inherited_seconds;
  for (const TopicLag& topic : group.topics) {
    std::vector<Row> rows = MatchRows(topic);
    for (auto&& [row, lag] : std::views::zip(rows, topic.partitions)) {
      if (lag.flags.Has(Flag::kUnknown)) continue;
      if (lag.committed > row.committed) row.moved = now.steady;
      row.committed = lag.committed;
      if (!lag.flags.Has(Flag::kStalled)) {
        row.flagged = std::nullopt;
      } else if (!row.flagged) {
        row.flagged = now.steady;
        row.stood_seconds = static_cast<float>(Seconds(stood));
        row.inherited = inherited;
      }
      const bool orphan = lag.flags.Has(Flag::kUnread) || lag.flags.Has(Flag::kUnowned) ||
                          (group.state == GroupState::kEmpty && group.protocol != kNoProtocol);
      if (orphan && row.flagged) row.orphaned = now.steady;
    }
    topics.push_back({topic.topic, PackedRows<Row>(rows)});
  }
  topics_ = std::move(topics);
}

std::vector<CommitProgress> CommitWatch::ListProgress(const GroupReport& group, Moment now,
                                                      Duration grace) const {
  assert(std::ranges::equal(topics_, group.topics, {}, &Topic::name, &TopicLag::topic));
  Maybe<Instant> last_flagged;
  for (const auto& [topic, watched] : std::views::zip(group.topics, topics_)) {
    if (topic.ignored) continue;
    for (const Row& row : watched.rows) last_flagged = std::max(last_flagged, row.flagged);
  }
  // Members that hang at the same moment made their last commits at different times. So a commit
  // counts as moving only if it moved well after the stalled ones stopped.
  const Instant proof = last_flagged ? *last_flagged - (grace / 2) : now.steady;

  std::vector<CommitProgress> partitions;
  for (const auto& [topic, watched] : std::views::zip(group.topics, topics_)) {
    if (topic.ignored) continue;
    assert(watched.rows.size() == topic.partitions.size());
    for (const auto& [row, lag] : std::views::zip(watched.rows, topic.partitions)) {
      CommitProgress& progress = partitions.emplace_back(&topic, lag);
      if (row.flagged) {
        progress.state = CommitProgress::State::kStalled;
        progress.stalled_since = now.ToWall(*row.flagged - FromSeconds(row.stood_seconds));
        progress.or_earlier = row.inherited;
        progress.adopted = row.orphaned > now.steady - grace;
      } else if (row.moved >= proof) {
        progress.state = CommitProgress::State::kMoving;
      }
    }
  }
  return partitions;
}

}  // namespace lagwatch::diagnosis
