#include "diagnosis/commit_watch.h"

#include <algorithm>
#include <cassert>
#include <ranges>

namespace lagwatch::diagnosis {

void CommitWatch::MatchRows(const TopicLag& topic, std::vector<Row>& rows) {
  if (std::ranges::equal(rows, topic.partitions, {}, &Row::partition, &PartitionLag::partition))
    return;
  std::vector<Row> kept;
  kept.reserve(topic.partitions.size());
  for (const PartitionLag& lag : topic.partitions) {
    const auto old = std::ranges::lower_bound(rows, lag.partition, {}, &Row::partition);
    const bool known = old != rows.end() && old->partition == lag.partition;
    kept.push_back(known ? *old : Row{.committed = lag.committed, .partition = lag.partition});
  }
  rows = std::move(kept);
}

void CommitWatch::Note(const GroupReport& group, Moment now, Duration grace) {
  std::erase_if(topics_, [&](const auto& entry) {
    return !std::ranges::binary_search(group.topics, entry.first, {}, &TopicLag::topic);
  });
  const Duration stood = group.standstill ? std::min(group.standstill->length, grace) : Duration(0);
  const bool inherited = !group.standstill || group.standstill->inherited_seconds;
  for (const TopicLag& topic : group.topics) {
    std::vector<Row>& rows = topics_[topic.topic];
    MatchRows(topic, rows);
    for (auto&& [row, lag] : std::views::zip(rows, topic.partitions)) {
      if (lag.flags.Has(Flag::kUnknown)) continue;
      if (lag.committed > row.committed) row.moved = now.steady;
      row.committed = lag.committed;
      if (!lag.flags.Has(Flag::kStalled)) {
        row.called = kNever;
      } else if (row.called == kNever) {
        row.called = now.steady;
        row.stood_seconds = static_cast<float>(Seconds(stood));
        row.inherited = inherited;
      }
      const bool orphan = lag.flags.Has(Flag::kUnread) || lag.flags.Has(Flag::kUnowned) ||
                          (group.state == GroupState::kEmpty && group.protocol != kNoProtocol);
      if (orphan && row.called != kNever) row.orphaned = now.steady;
    }
  }
}

std::vector<Progress> CommitWatch::Look(const GroupReport& group, Moment now,
                                        Duration grace) const {
  Instant last_called = kNever;
  for (const TopicLag& topic : group.topics) {
    if (topic.ignored) continue;
    for (const Row& row : topics_.at(topic.topic)) last_called = std::max(last_called, row.called);
  }
  // Members that hang together do not make their last commits together.
  const Instant proof = last_called == kNever ? now.steady : last_called - (grace / 2);

  std::vector<Progress> partitions;
  for (const TopicLag& topic : group.topics) {
    if (topic.ignored) continue;
    const std::vector<Row>& rows = topics_.at(topic.topic);
    assert(rows.size() == topic.partitions.size());
    for (auto&& [row, lag] : std::views::zip(rows, topic.partitions)) {
      Progress& progress = partitions.emplace_back(&topic, &lag);
      if (row.called != kNever) {
        progress.state = Progress::State::kStalled;
        progress.stalled_since = now.ToWall(row.called - FromSeconds(row.stood_seconds));
        progress.or_earlier = row.inherited;
        progress.adopted = row.orphaned > now.steady - grace;
      } else if (row.moved >= proof) {
        progress.state = Progress::State::kMoving;
      }
    }
  }
  return partitions;
}

}  // namespace lagwatch::diagnosis
