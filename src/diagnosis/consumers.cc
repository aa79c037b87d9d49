#include "diagnosis/consumers.h"

#include <algorithm>
#include <cassert>
#include <functional>
#include <ranges>
#include <string_view>

#include "diagnosis/report_facts.h"

namespace lagwatch::diagnosis {
namespace {

// Less than this between reading and writing may come of the polls' timing alone.
constexpr double kClearGain = 1.1;

bool HasOwners(const GroupReport& group) {
  return group.protocol != kShareProtocol && group.membership &&
         group.membership->assigns_partitions && !group.membership->members.empty();
}

bool Jumped(const TopicLag& topic) { return static_cast<bool>(topic.newly_missed); }

// A share partition's start offset waits for its slowest record, so the broker's lag tells more.
Maybe<Offset> PositionOf(const PartitionLag& row, const TopicWrites* share_writes) {
  if (share_writes == nullptr) return row.committed;
  if (!share_writes->Has(row.partition)) return std::nullopt;
  return share_writes->End(row.partition) + -*row.lag;
}

}  // namespace

void Consumer::Note(Instant now, const Totals& totals, const Timing& timing) {
  const auto advance = static_cast<std::int64_t>(totals.position - position_);
  if (totals.signature != signature_ || advance < 0) {
    *this = {};
    signature_ = totals.signature;
    position_ = totals.position;
    partitions_ = totals.partitions;
    return;
  }
  position_ = totals.position;
  // The consumer has backlog and has not committed since the last poll. Kafka does not show how far
  // it has read meanwhile, so wait for its next commit.
  if (advance == 0 && totals.has_backlog) return;
  // `describe` folds one sample several times.
  const bool marked = static_cast<bool>(marks_);
  Marks& marks = marks_.Change();
  if (marked && now <= marks.latest.time) return;

  const Mark mark{now, totals.position, totals.lag, totals.age_seconds};
  const bool was_behind = marks.behind;
  marks.behind =
      totals.age_seconds > Seconds(was_behind ? timing.CaughtUpAge() : timing.BehindAge());
  if (marked) marks.last_interval = now - marks.latest.time;
  if (!marked || (marks.behind && !was_behind)) {
    marks.oldest = mark;
    marks.middle = mark;
  } else if (now - marks.middle.time >= timing.window) {
    marks.oldest = marks.middle;
    marks.middle = mark;
  }
  marks.latest = mark;
}

std::optional<Pace> Consumer::GetPace(Instant now, const Timing& timing,
                                      bool falling_behind) const {
  const Marks& marks = *marks_;
  const Duration length = marks.latest.time - marks.oldest.time;
  const bool overdue =
      now - marks.latest.time > (marks.last_interval * 3 / 2) + (timing.window / 2);
  if (!marks_ || length < timing.window / 2 || overdue) return std::nullopt;

  const auto read = static_cast<double>(marks.latest.position - marks.oldest.position);
  Pace pace{.read = read / Seconds(length),
            .written = std::max(0.0, read + marks.latest.lag - marks.oldest.lag) / Seconds(length),
            .lag = marks.latest.lag,
            .age_seconds = marks.latest.age_seconds,
            .whole_window = length >= timing.window};
  if (!marks.behind) return pace;
  const bool aged =
      marks.latest.age_seconds - marks.oldest.age_seconds > Seconds(timing.CaughtUpAge());
  if (pace.written > pace.read && (aged || falling_behind)) {
    pace.direction = Pace::Direction::kLosing;
  } else if (pace.read > kClearGain * pace.written) {
    pace.direction = Pace::Direction::kGaining;
  } else {
    pace.direction = Pace::Direction::kSteady;
  }
  return pace;
}

void Consumers::Note(const GroupReport& group, const ClusterWrites& writes, Instant now,
                     const Timing& timing) {
  // A rate that spans a rebalance, a rewind or skipped records would not be the speed of reading.
  const bool disturbed = group.rebalances != rebalances_ || group.rewinds != rewinds_ ||
                         std::ranges::any_of(group.topics, Jumped);
  rebalances_ = group.rebalances;
  rewinds_ = group.rewinds;
  const bool settled =
      group.state != GroupState::kRebalancing && group.state != GroupState::kNotReady;
  if (disturbed || !settled || !IsFresh(group)) consumers_.clear();
  if (!settled || !IsFresh(group)) return;

  pooled_ = !HasOwners(group);
  const std::vector<Consumer::Totals> totals = AddUp(group, writes);
  consumers_.resize(totals.size());
  for (auto&& [consumer, own] : std::views::zip(consumers_, totals))
    consumer.Note(now, own, timing);
}

std::vector<Consumer::Totals> Consumers::AddUp(const GroupReport& group,
                                               const ClusterWrites& writes) const {
  const std::hash<std::string_view> hash;
  const std::size_t members = group.membership ? group.membership->members.size() : 0;
  std::vector<Consumer::Totals> totals(pooled_ ? 1 : members);
  for (std::size_t index = 0; index < members; ++index)
    totals[pooled_ ? 0 : index].signature += hash(group.membership->members[index].id);

  const bool shares = group.protocol == kShareProtocol;
  for (const TopicLag& topic : Judged(group)) {
    const TopicWrites* share_writes = shares ? writes.Find(topic.topic) : nullptr;
    if (shares && share_writes == nullptr) continue;
    const std::uint64_t topic_hash = hash(topic.topic);
    for (const PartitionLag& row : topic.partitions) {
      const Maybe<std::int32_t> index = IndexOf(row);
      const Maybe<Offset> position = row.lag ? PositionOf(row, share_writes) : std::nullopt;
      if (!index || !position) continue;
      assert(std::cmp_less(*index, totals.size()));
      Consumer::Totals& own = totals[*index];
      // Squared, or else partitions 0 and 3 would add up as 1 and 2 do.
      const std::uint64_t key = topic_hash + static_cast<std::uint64_t>(row.partition);
      own.signature += key * key;
      own.position += static_cast<std::uint64_t>(*position);
      own.lag += static_cast<double>(*row.lag);
      ++own.partitions;
      if (!HasReadableBacklog(row)) continue;
      own.has_backlog = true;
      own.age_seconds = std::max(own.age_seconds, row.seconds.Or(0));
    }
  }
  return totals;
}

}  // namespace lagwatch::diagnosis
