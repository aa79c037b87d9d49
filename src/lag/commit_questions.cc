// What a CommitTracker asks the brokers between two polls, and what it does with the answers.
#include <algorithm>
#include <cassert>
#include <limits>

#include "lag/commit_tracker.h"

namespace lagwatch::lag {
namespace {

constexpr double kMostUrgent = std::numeric_limits<double>::infinity();
// A dead group's backlog is read into only if it is short enough to be one aborted transaction.
constexpr OffsetCount kShortBacklog = 64;
constexpr int kMostPollsBetweenFailedFetches = 8;
constexpr int kMostPollsBetweenFetches = 64;

std::optional<ProbeRequest> Probe(const Timeline& timeline, Offset offset, const Arrival& known,
                                  const Precision& precision) {
  return timeline.NextProbe(offset, known, precision).transform([&](Instant time) {
    const double urgency = known.Bounded() ? Seconds(known.latest - known.earliest) /
                                                 Seconds(precision.Tolerance(known.latest))
                                           : kMostUrgent;
    return ProbeRequest{
        .kind = Question::Kind::kFirstAtTime, .offset = offset, .time = time, .urgency = urgency};
  });
}

std::optional<ProbeRequest> Probe(const Timeline& timeline, Offset offset,
                                  const Precision& precision) {
  return Probe(timeline, offset, timeline.Locate(offset, precision), precision);
}

}  // namespace

std::optional<ProbeRequest> CommitTracker::NextRequest(const PartitionLog& log,
                                                       const TopicContext& context,
                                                       bool may_fetch) {
  assert(log.fresh);
  const Precision& precision = *context.precision;
  const Instant now = precision.now.steady;
  if (offset_kind_ == OffsetKind::kNothing || !log.start || IsStale()) return std::nullopt;
  if (backlog_ == Backlog::kEarlierRecords) return Probe(log.timeline, offset_ + -1, precision);
  const Offset position = Position(log, context);
  if (position >= *log.end) return std::nullopt;
  const bool behind = standing_ || seconds_ > 2 * static_cast<float>(Seconds(precision.interval));
  if (context.retention_by_size && behind && now >= log.size->due)
    return ProbeRequest{.kind = Question::Kind::kSize};
  const bool keeps_up = !standing_ && !IsInherited() && position >= log.timeline.SettledFrom();
  if (keeps_up) return std::nullopt;

  const bool held = HeldByTransaction(log, position, context.commits_read);
  const Duration waited = Waited(context.commits_read);
  const bool overdue = standing_ && (IsInherited() || held ||
                                     waited > context.commit_interval + (precision.interval / 2));
  if ((overdue || IsInherited()) && log.stable_asked != now && log.stable < log.end &&
      log.stable <= SaturatingSum(position, kMarkerRun)) {
    return ProbeRequest{.kind = Question::Kind::kStableOffset, .urgency = kMostUrgent};
  }
  const bool long_held =
      backlog_ == Backlog::kBlocked ||
      (held && seconds_.Or(0) >= Seconds(context.settings->thresholds.blocked_after));
  if (long_held && log.held && now >= log.held->producer_due)
    return ProbeRequest{
        .kind = Question::Kind::kProducer, .offset = *log.stable, .urgency = kMostUrgent};
  // At or past the stable offset, a read would wait for the transaction.
  may_fetch = may_fetch && !passes_markers_ && overdue && log.stable > position &&
              now >= GetAhead().next_fetch;
  const ProbeRequest fetch{
      .kind = Question::Kind::kNextReadable, .offset = position, .urgency = Seconds(waited)};
  if (may_fetch && (MayBeMarkers(log, position) || (held && !Confirmed(position)))) return fetch;
  if (auto probe = RequestLookUp(log, context, overdue)) return probe;
  if (may_fetch && !held && NeedsFetch(log, context)) return fetch;
  return std::nullopt;
}

std::optional<ProbeRequest> CommitTracker::RequestLookUp(const PartitionLog& log,
                                                         const TopicContext& context,
                                                         bool overdue) {
  const Precision& precision = *context.precision;
  const Timeline& timeline = log.timeline;
  if (Position(log, context) >= timeline.SettledFrom()) return std::nullopt;
  const Arrivals arrivals = FindArrivals(log, context);
  if (auto probe = Probe(timeline, *arrivals.position, arrivals.position_arrival, precision))
    return probe;
  if (auto probe =
          Probe(timeline, *arrivals.past_markers, arrivals.past_markers_arrival, precision))
    return probe;
  if (overdue || stride_ == 0) return std::nullopt;
  // The answers are used in the next poll, and by then the commit will have moved on.
  const OffsetCount backlog = *log.end - *arrivals.position;
  const double strides = 2.0 * stride_;
  const OffsetCount ahead =
      strides < static_cast<double>(backlog) ? static_cast<OffsetCount>(strides) : backlog;
  const auto loose = timeline.FirstLoose(*arrivals.position,
                                         SaturatingSum(*arrivals.past_markers, ahead), precision);
  if (!loose) return std::nullopt;
  return Probe(timeline, *loose, precision);
}

bool CommitTracker::NeedsFetch(const PartitionLog& log, const TopicContext& context) {
  if (context.compacts == true) return true;
  if (Confirmed(Position(log, context))) return false;
  const Precision& precision = *context.precision;
  const Arrivals arrivals = FindArrivals(log, context);
  const Instant latest = arrivals.position_arrival.latest;
  const bool matters_to_age =
      !arrivals.position_arrival.Bounded() ||
      LatestReadable(arrivals, context) - latest > 2 * precision.Tolerance(latest);
  // Inherited backlog can be called stalled sooner, by its age.
  const Duration grace = IsInherited() ? precision.interval : context.grace;
  const bool matters_to_status =
      Waited(context.commits_read) >
          std::min(grace / 2, context.commit_interval + (precision.interval * 7 / 2)) &&
      (context.seen_alive || *log.end - *arrivals.position <= kShortBacklog);
  return matters_to_age || matters_to_status;
}

void CommitTracker::LearnNextReadable(const Question& question, const TopicContext& context) {
  if (!standing_) return;
  const Precision& precision = *context.precision;
  Ahead& ahead = ChangeAhead();
  if (question.answered) {
    ahead.readable_from = question.offset.Or(question.searched_to);
    if (question.from == std::max(Maybe(ReadTo(context)), ahead.harmless_to))
      ahead.harmless_to = ahead.readable_from;
    ahead.record = question.offset;
    ahead.trailing_end = std::nullopt;
    if (!question.offset) {
      EndWait();  // So far there has been nothing to wait for.
      ahead.rest_polls = 1;
    }
  }
  const int rest =
      std::min<int>(ahead.rest_polls,
                    question.answered ? kMostPollsBetweenFetches : kMostPollsBetweenFailedFetches);
  ahead.rest_polls = static_cast<std::uint8_t>(2 * rest);
  ahead.next_fetch = precision.now.steady + (rest * precision.interval) - (precision.interval / 2);
}

}  // namespace lagwatch::lag
