#include "lag/topic_progress.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "lag/saturate.h"

namespace lagwatch::lag {
namespace {

constexpr int kPollsPerRateWindow = 3;

void AddTo(Maybe<OffsetCount>& sum, OffsetCount value) { sum = SaturatingSum(sum.Or(0), value); }

}  // namespace

// The readings of one poll, gathered over the partitions.
struct TopicProgress::Totals {
  void Add(const Reading& reading, TopicLag& lag) {
    const PartitionLag& result = reading.result;
    lag.partitions.push_back(result);
    if (result.committed) AddTo(lag.committed_sum, std::to_underlying(*result.committed));
    if (result.lag) AddTo(lag.lag_sum, *result.lag);
    lag.lag_max = std::max(lag.lag_max, result.lag);
    lag.lost_offsets = SaturatingSum(lag.lost_offsets, reading.lost);
    if (result.seconds)
      lag.seconds = std::max(lag.seconds.Or(0), static_cast<double>(*result.seconds));
    for (std::size_t flag = 0; result.flags.Any() && flag < kFlagCount; ++flag) {
      if (result.flags.Has(static_cast<Flag>(flag))) ++lag.flagged[flag];
    }
    least_seconds = std::max(least_seconds, reading.least_seconds);
    most_seconds = std::max(most_seconds, reading.most_seconds);
    if (reading.searching)
      most_searched_seconds = std::max(most_searched_seconds, reading.most_seconds);
    undated |= !result.seconds && reading.most_seconds > 0 && !result.flags.Has(Flag::kUnknown);
    AddTo(consumed, reading.consumed);
    produced = SaturatingSum(produced, reading.produced);
    outcome.ended_wait = std::max(outcome.ended_wait, reading.ended_wait);
    outcome.moved |= reading.moved;
    outcome.rewound |= reading.rewound;
    outcome.facts.unproven |= reading.unproven;
    outcome.facts.longest_wait = std::max(outcome.facts.longest_wait, reading.waited);
    if (result.flags.Has(Flag::kStalled) && result.flags.Has(Flag::kUnowned))
      ++outcome.facts.stalled_unowned;
  }

  void ReportAge(TopicLag& lag) const {
    // A zero from the other partitions says nothing while one's backlog has yet to be dated.
    if (lag.seconds == 0.0 && undated) lag.seconds = std::nullopt;
    if (!lag.seconds) return;
    if (most_searched_seconds >= kWideRange * *lag.seconds && most_searched_seconds > 0) {
      // The search is far from done, so the number is only a lower bound.
      lag.uncertainty_seconds = std::numeric_limits<double>::infinity();
      return;
    }
    lag.uncertainty_seconds =
        std::max({0.0, most_seconds - *lag.seconds, *lag.seconds - least_seconds});
  }

  double least_seconds = 0;
  double most_seconds = 0;
  double most_searched_seconds = 0;  // The same over the partitions that are still being searched.
  bool undated = false;
  Maybe<OffsetCount> consumed;
  OffsetCount produced = 0;
  Outcome outcome;
};

void TopicProgress::Reseat(std::span<const Seat> seats) {
  std::vector<Reader> readers;
  readers.reserve(seats.size());
  auto old = readers_.begin();
  for (const auto& [partition, owner] : seats) {
    while (old != readers_.end() && old->partition < partition) ++old;
    const bool stays = old != readers_.end() && old->partition == partition;
    readers.push_back(stays ? std::move(*old++) : Reader(partition));
    readers.back().owner = owner;
  }
  readers_ = std::move(readers);
}

void TopicProgress::StartAfresh(std::uint64_t life) {
  std::vector<Reader> readers = std::move(readers_);
  for (Reader& reader : readers) {
    const auto owner = reader.owner;
    reader = Reader(reader.partition);
    reader.owner = owner;
  }
  *this = {};
  life_ = life;
  readers_ = std::move(readers);
}

TopicProgress::Outcome TopicProgress::Update(TopicLog& topic, const Input& input, TopicLag& lag,
                                             Doubts& doubts) {
  if (life_ != topic.Life()) StartAfresh(topic.Life());
  const Precision& precision = *input.circumstances.precision;
  circumstances_ = input.circumstances;
  circumstances_.rhythm = std::max(rhythm_.Usual(), input.group_rhythm);
  circumstances_.grace =
      std::max(input.stall_after, (circumstances_.rhythm + precision.interval) * 3 / 2);
  if (topic.retention) circumstances_.compacts = topic.retention->compacts;

  // Each timeline lies elsewhere in memory. Waiting for them one by one would take longest of all.
  for (const Reader& reader : readers_) {
    if (const PartitionLog* log = topic.Partition(reader.partition)) log->timeline.Prefetch();
  }

  Totals totals;
  lag.topic = topic.Name();
  lag.partitions.reserve(readers_.size());
  auto commit = input.commits.begin();
  for (Reader& reader : readers_) {
    while (commit != input.commits.end() && commit->partition < reader.partition) ++commit;
    const bool committed = commit != input.commits.end() && commit->partition == reader.partition;
    PartitionLog* log = topic.Partition(reader.partition);
    Reading reading =
        reader.Update(committed ? Maybe(commit->offset) : std::nullopt, log, circumstances_);
    if (input.ownership_known && !reader.owner) reading.result.flags.Set(Flag::kUnowned);
    totals.Add(reading, lag);
    if (log == nullptr || !log->fresh) continue;
    if (!committed && log->start < log->end) totals.outcome.facts.has_records = true;
    if (reading.result.lag <= 0) continue;
    topic.has_backlog = true;
    if (reader.NextWish(*log, circumstances_, true))
      doubts.push_back({&reader, &topic, &circumstances_});
  }
  totals.ReportAge(lag);
  ReportPace(totals, topic, lag);

  TopicFacts& facts = totals.outcome.facts;
  facts.lag = &lag;
  facts.grace = circumstances_.grace;
  facts.rising = trend_.Rising(precision.interval);
  return totals.outcome;
}

void TopicProgress::ReportPace(const Totals& totals, const TopicLog& topic, TopicLag& lag) {
  const Precision& precision = *circumstances_.precision;
  const Instant now = circumstances_.commits_read;
  const bool whole = lag.flagged[std::to_underlying(Flag::kUnknown)] == 0;
  const bool dated = lag.seconds && std::isfinite(totals.most_seconds);
  if (totals.outcome.moved || totals.outcome.rewound) last_progress_ = precision.now.ToWall(now);
  lag.last_progress = last_progress_;
  if (totals.outcome.moved) rhythm_.Note(totals.outcome.ended_wait);

  if (totals.outcome.rewound || !whole) {
    rates_ = {};
    if (totals.outcome.rewound) trend_ = {};
    return;
  }
  if (totals.most_seconds == 0) {
    trend_ = {};
  } else if (totals.outcome.moved && dated) {
    trend_.Note(now, {*lag.lag_sum, totals.least_seconds, totals.most_seconds},
                (circumstances_.grace / 4) - (precision.interval / 2));
  }

  rates_.Note(now, totals.consumed.Or(0), totals.produced,
              std::max(kPollsPerRateWindow * precision.interval, 2 * rhythm_.Usual()));
  lag.consume_rate = rates_.Consumed();
  lag.produce_rate = rates_.Produced();
  // Between two commits lag always grows, so a gain has ended only if a commit says so or is
  // overdue.
  const bool overdue =
      totals.outcome.facts.longest_wait > rhythm_.Usual() + (2 * precision.interval);
  const bool gaining = totals.outcome.moved ? rates_.StillGaining() : !overdue;
  if (const double gain = lag.consume_rate.Or(0) - lag.produce_rate.Or(0);
      gain > 0 && gaining && totals.most_seconds > 0) {
    lag.catchup_seconds = static_cast<double>(*lag.lag_sum) / gain;
  }
  const bool bounded = lag.seconds && std::isfinite(*lag.uncertainty_seconds);
  if (bounded && totals.most_seconds > 0 && topic.retention && topic.retention->deletes_after) {
    lag.retention_headroom_seconds =
        std::max(0.0, Seconds(*topic.retention->deletes_after) - *lag.seconds);
  }
}

}  // namespace lagwatch::lag
