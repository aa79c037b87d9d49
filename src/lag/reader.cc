#include "lag/reader.h"

#include <algorithm>
#include <limits>

namespace lagwatch::lag {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// A dead group's backlog is read into only if it is short enough to be one aborted transaction.
constexpr OffsetCount kShortBacklog = 64;
constexpr int kPollsBetweenFailedPeeks = 10;
constexpr int kPollsBetweenCompactionPeeks = 60;

double Age(Instant arrival, Instant now) { return std::max(0.0, Seconds(now - arrival)); }

std::optional<Wish> Probe(const Timeline& timeline, Offset offset, const Arrival& known,
                          const Precision& precision) {
  return timeline.NextProbe(offset, known, precision).transform([&](Instant time) {
    const double urgency = known.Bounded() ? Seconds(known.latest - known.earliest) /
                                                 Seconds(precision.Tolerance(known.latest))
                                           : kInfinity;
    return Wish{
        .kind = Question::Kind::kFirstAtTime, .offset = offset, .time = time, .urgency = urgency};
  });
}

void Remember(Maybe<Offset>& kept_offset, Arrival& kept, Offset offset, Arrival& arrival) {
  if (std::exchange(kept_offset, offset) == offset) {
    kept.Narrow(arrival);
    arrival = kept;
  } else {
    kept = arrival;
  }
}

}  // namespace

Reading Reader::Update(Maybe<Offset> committed, PartitionLog* log,
                       const Circumstances& circumstances) {
  const Instant now = circumstances.precision->now.steady;
  Reading reading;
  if (circumstances.commits_fresh) NoteCommit(committed, now, reading);

  if (circumstances.commits_fresh && !committed_) {
    flags_ = {};
    flags_.Set(Flag::kUncommitted);
  } else if (circumstances.commits_fresh && log != nullptr && log->fresh) {
    Measure(*log, circumstances, reading);
  } else {
    if (measured_ < circumstances.oldest_shown) {
      lag_ = std::nullopt;
      seconds_ = std::nullopt;
      flags_ = {};
    }
    flags_.Set(Flag::kUnknown);
    reading.most_seconds = kInfinity;
    reading.waited = Waited(measured_);
  }
  reading.result = {
      .committed = committed_read_ >= circumstances.oldest_shown ? committed_ : std::nullopt,
      .lag = lag_,
      .seconds = seconds_,
      .partition = partition,
      .owner = owner,
      .flags = flags_};
  return reading;
}

void Reader::NoteCommit(Maybe<Offset> committed, Instant now, Reading& reading) {
  committed_read_ = now;
  const Maybe<Offset> before = std::exchange(committed_, committed);
  standing_ = before == committed;
  if (standing_) return;
  if (before && committed) {
    reading.rewound = committed < before;
    reading.moved = committed > before;
    reading.consumed = std::max<OffsetCount>(0, *committed - *before);
    // A wait that began before lagwatch looked, or that spans an outage, is no habit.
    if (reading.moved && !unproven_ && !flags_.Has(Flag::kUnknown))
      reading.ended_wait = Waited(now);
    unproven_ = false;
  } else {
    lag_ = std::nullopt;
    seconds_ = std::nullopt;
  }
  stride_ = static_cast<float>(reading.consumed);
  standstill_.reset();
  waiting_since_ = kNotWaiting;
}

void Reader::Measure(PartitionLog& log, const Circumstances& circumstances, Reading& reading) {
  const Instant now = circumstances.precision->now.steady;
  // A consumer is not blamed for time in which lagwatch could not reach the broker either.
  if (flags_.Has(Flag::kUnknown) && waiting_since_ != kNotWaiting)
    waiting_since_ += now - measured_;
  if (lag_) reading.produced = log.growth;
  measured_ = now;
  const bool was_trailing = std::exchange(flags_, {}).Has(Flag::kTrailing);
  lag_ = std::max<OffsetCount>(0, *log.end - *committed_);
  seconds_ = 0.0F;

  if (committed_ < log.start) {
    flags_.Set(Flag::kBehindLog);
    reading.lost = *log.start - *committed_;
  }
  if (committed_ > log.end) {
    flags_.Set(Flag::kAheadOfLog);
    seconds_ = std::nullopt;
    standstill_.reset();
  } else if (Position(log) < *log.end) {
    if (!standstill_ && (standing_ || (unproven_ && MayBeMarkers(log))))
      standstill_ = std::make_unique<Standstill>();
    if (!HeldByTransaction(log, now)) {
      // Only now is there backlog that is sure to be readable.
      if (was_trailing && standstill_ && standstill_->trailing_end && !MayBeMarkers(log)) {
        waiting_since_ = kNotWaiting;
        unproven_ = false;
      }
      return MeasureBacklog(log, circumstances, reading);
    }
    flags_.Set(Flag::kOpenTransaction);
  }
  waiting_since_ = kNotWaiting;
  unproven_ = false;
}

void Reader::MeasureBacklog(PartitionLog& log, const Circumstances& circumstances,
                            Reading& reading) {
  const Precision& precision = *circumstances.precision;
  waiting_since_ = std::min(waiting_since_, precision.now.steady);
  const Duration waited = Waited(precision.now.steady);
  const bool may_be_markers = MayBeMarkers(log);
  // The extra poll lets a peek settle the matter first.
  if (may_be_markers && standstill_ &&
      (unproven_ || waited > circumstances.rhythm + (precision.interval * 3 / 2))) {
    flags_.Set(Flag::kTrailing);
    seconds_ = std::nullopt;
    if (!standstill_->trailing_end) standstill_->trailing_end = log.end;
    return;
  }
  reading.waited = waited;
  reading.unproven = unproven_;
  if (waited >= circumstances.grace && !may_be_markers) {
    flags_.Set(Flag::kStalled);
  } else {
    log.first_reader = std::min(log.first_reader.Or(*log.end), Position(log));
  }
  MeasureAge(log, circumstances, reading);
}

void Reader::MeasureAge(const PartitionLog& log, const Circumstances& circumstances,
                        Reading& reading) {
  const Precision& precision = *circumstances.precision;
  const Instant now = precision.now.steady;
  const Dating dating = Date(log, precision);
  // Backlog that was set aside is taken to have been markers, though the uncertainty covers it.
  const Arrival& likeliest =
      standstill_ && standstill_->trailing_end ? dating.at_horizon : dating.at_position;
  reading.least_seconds = Age(LatestReadable(dating, log, circumstances), now);
  reading.most_seconds =
      dating.at_position.Bounded() ? Age(dating.at_position.earliest, now) : kInfinity;

  const double youngest = Age(likeliest.latest, now);
  if (likeliest.Tight(precision) ||
      (likeliest.Bounded() && Age(likeliest.earliest, now) < 1.5 * youngest)) {
    seconds_ = static_cast<float>(Age(likeliest.estimate, now));
  } else if (youngest >= Seconds(precision.interval) / 2) {
    // A guess across a wide range could page someone; its young end cannot.
    seconds_ = static_cast<float>(likeliest.Bounded() ? youngest : reading.least_seconds);
  } else {
    seconds_ = std::nullopt;
  }
}

Reader::Dating Reader::Date(const PartitionLog& log, const Precision& precision) {
  Dating dating{.position = Position(log)};
  dating.horizon = dating.position + (Confirmed(log) ? 0 : kMarkerRun);
  if (standstill_ && standstill_->trailing_end)
    dating.horizon = std::max(dating.position, *standstill_->trailing_end);
  dating.at_position = log.timeline.Locate(dating.position, precision);
  dating.at_horizon = log.timeline.Locate(dating.horizon, precision);
  if (standstill_) {
    Remember(standstill_->position, standstill_->at_position, dating.position, dating.at_position);
    if (dating.horizon < *log.end)
      Remember(standstill_->horizon, standstill_->at_horizon, dating.horizon, dating.at_horizon);
  }
  return dating;
}

Offset Reader::Position(const PartitionLog& log) const {
  return *std::max(
      {committed_, log.start, standstill_ ? standstill_->readable_from : std::nullopt});
}

bool Reader::Confirmed(const PartitionLog& log) const {
  return standstill_ && standstill_->record == Position(log);
}

bool Reader::MayBeMarkers(const PartitionLog& log) const {
  return *log.end - Position(log) <= kMarkerRun && !Confirmed(log);
}

bool Reader::HeldByTransaction(const PartitionLog& log, Instant now) const {
  // A commit past the stable offset shows a consumer that reads uncommitted, which nothing holds.
  return now <= log.held_until && committed_ <= log.stable &&
         *log.stable - Position(log) <= (Confirmed(log) ? 0 : kMarkerRun);
}

Instant Reader::LatestReadable(const Dating& dating, const PartitionLog& log,
                               const Circumstances& circumstances) const {
  const bool may_be_gap = circumstances.compacts.value_or(true) && !Confirmed(log);
  return may_be_gap ? dating.at_horizon.latest_survivor : dating.at_horizon.latest;
}

std::optional<Wish> Reader::NextWish(const PartitionLog& log, const Circumstances& circumstances,
                                     bool may_peek) {
  const Precision& precision = *circumstances.precision;
  const Instant now = precision.now.steady;
  if (!committed_ || !log.start || flags_.Has(Flag::kUnknown)) return std::nullopt;
  const Offset position = Position(log);
  if (position >= *log.end) return std::nullopt;

  const bool held = flags_.Has(Flag::kOpenTransaction);
  const bool overdue =
      standstill_ &&
      (unproven_ || held || Waited(now) > circumstances.rhythm + (precision.interval / 2));
  if (overdue && log.stable_asked != now && log.stable < log.end &&
      log.stable <= position + kMarkerRun) {
    return Wish{.kind = Question::Kind::kStableOffset, .urgency = kInfinity};
  }
  // At or past the stable offset, a read would wait for the transaction.
  may_peek = may_peek && overdue && log.stable > position && now >= standstill_->next_peek;
  const Wish peek{
      .kind = Question::Kind::kNextReadable, .offset = position, .urgency = Seconds(Waited(now))};
  if (may_peek && (MayBeMarkers(log) || (held && !Confirmed(log)))) return peek;
  if (held) return std::nullopt;
  if (auto probe = WishForProbe(log, precision, overdue)) return probe;
  if (may_peek && WishesToPeek(log, circumstances)) return peek;
  return std::nullopt;
}

std::optional<Wish> Reader::WishForProbe(const PartitionLog& log, const Precision& precision,
                                         bool overdue) {
  const Timeline& timeline = log.timeline;
  if (Position(log) >= timeline.SettledFrom()) return std::nullopt;
  const Dating dating = Date(log, precision);
  if (auto probe = Probe(timeline, dating.position, dating.at_position, precision)) return probe;
  if (auto probe = Probe(timeline, dating.horizon, dating.at_horizon, precision)) return probe;
  if (overdue || stride_ == 0) return std::nullopt;
  // The answers are used in the next poll, and by then the commit will have moved on.
  constexpr int kStepsPerStride = 4;
  for (int step = 1; step <= 2 * kStepsPerStride; ++step) {
    const double ahead = std::min<double>(stride_ * static_cast<float>(step) / kStepsPerStride,
                                          static_cast<double>(*log.end - dating.position));
    const Offset offset = dating.position + static_cast<OffsetCount>(ahead);
    if (auto probe = Probe(timeline, offset, timeline.Locate(offset, precision), precision))
      return probe;
  }
  return std::nullopt;
}

bool Reader::WishesToPeek(const PartitionLog& log, const Circumstances& circumstances) {
  if (circumstances.compacts == true) return true;
  if (Confirmed(log)) return false;
  const Precision& precision = *circumstances.precision;
  const Dating dating = Date(log, precision);
  const Instant latest = dating.at_position.latest;
  const bool matters_to_age =
      !dating.at_position.Bounded() ||
      LatestReadable(dating, log, circumstances) - latest > 2 * precision.Tolerance(latest);
  const bool matters_to_status =
      Waited(precision.now.steady) > circumstances.grace / 2 &&
      (circumstances.has_members || *log.end - dating.position <= kShortBacklog);
  return matters_to_age || matters_to_status;
}

void Reader::LearnNextReadable(const Question& question, const Circumstances& circumstances) {
  if (!standstill_) return;
  const Precision& precision = *circumstances.precision;
  int rest = kPollsBetweenFailedPeeks;
  if (question.answered) {
    standstill_->readable_from = question.offset.Or(question.searched_to);
    standstill_->record = question.offset;
    standstill_->trailing_end = std::nullopt;
    rest = question.offset ? kPollsBetweenCompactionPeeks : 1;
  }
  standstill_->next_peek =
      precision.now.steady + (rest * precision.interval) - (precision.interval / 2);
}

}  // namespace lagwatch::lag
