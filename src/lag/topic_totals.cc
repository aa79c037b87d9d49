#include "lag/topic_totals.h"

#include <algorithm>
#include <limits>

namespace lagwatch::lag {
namespace {

void AddTo(Maybe<OffsetCount>& sum, OffsetCount value) { sum = SaturatingSum(sum.Or(0), value); }

}  // namespace

void TopicTotals::Add(const Reading& reading, TopicLag& lag) {
  AddNumbers(reading, lag);
  if (reading.move.kind != CommitMove::Kind::kNone) AddMove(reading.move);
  AddBacklog(reading);
  if (reading.looping && !lag.replaying) lag.replaying = reading.result.partition;
}

void TopicTotals::AddNumbers(const Reading& reading, TopicLag& lag) {
  const PartitionLag& result = reading.result;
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
  produced = SaturatingSum(produced, reading.produced);
  newly_lost = SaturatingSum(newly_lost, reading.newly_lost);
  completed_beyond = SaturatingSum(completed_beyond, reading.completed_beyond);
  facts.lag_untold += reading.lag_untold ? 1 : 0;
  found_lost |= reading.found_lost;
  keeping_up += reading.keeps_up ? 1 : 0;
  losing |= reading.losing;
}

void TopicTotals::AddMove(const CommitMove& move) {
  if (move.kind == CommitMove::Kind::kBack) {
    rewound = true;
    return;
  }
  moved = true;
  advance.Add(move);
  ended_wait = std::max(ended_wait, move.ended_wait);
  ended_pause = std::max(ended_pause, move.ended_pause);
}

void TopicTotals::AddBacklog(const Reading& reading) {
  const Flags flags = reading.result.flags;
  const Backlog backlog = reading.backlog;
  const bool harmless =
      backlog == Backlog::kNone || backlog == Backlog::kTrailing || backlog == Backlog::kUnmeasured;
  if (!harmless || reading.undecided || reading.lost > 0 || flags.Has(Flag::kUnknown)) ++unclear;
  facts.undecided += reading.undecided ? 1 : 0;
  if (harmless) return;

  if (backlog == Backlog::kEarlierRecords) ++facts.earlier_records;
  held |= flags.Has(Flag::kOpenTransaction);
  if (backlog == Backlog::kBlocked) ++facts.blocked;
  if (backlog != Backlog::kWaiting && backlog != Backlog::kStalled) return;

  facts.readable_seconds = std::max<double>(facts.readable_seconds, reading.result.seconds.Or(0));
  const bool unread = flags.Has(Flag::kUnread);
  Wait wait{.watched = reading.watched,
            .length = reading.waited,
            .grace = reading.grace,
            .stalled = backlog == Backlog::kStalled,
            .looping = reading.looping,
            .ownerless = unread || flags.Has(Flag::kUnowned)};
  if (reading.left_behind) wait.left_behind = reading.result;
  if (reading.inherited) {
    wait.inherited_seconds =
        reading.result.committed ? reading.least_seconds : std::numeric_limits<double>::infinity();
  }
  if (!facts.worst_wait || wait.IsWorseThan(*facts.worst_wait)) facts.worst_wait = wait;
  if (!wait.stalled) {
    facts.unread_waiting += unread ? 1 : 0;
  } else if (wait.looping) {
    ++facts.looping;
  } else if (unread) {
    ++facts.stalled_unread;
  } else if (wait.ownerless) {
    ++facts.stalled_unowned;
  }
}

bool TopicTotals::IsAnyOverdue(const TopicContext& context) const {
  const Duration usual = (context.commit_interval * 5 / 4) + context.ShortestStandstill();
  return facts.worst_wait && (facts.worst_wait->stalled || facts.worst_wait->watched > usual);
}

void TopicTotals::ReportAge(TopicLag& lag) const {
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

}  // namespace lagwatch::lag
