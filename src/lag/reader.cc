#include "lag/reader.h"

#include <algorithm>
#include <limits>

#include "lag/saturate.h"

namespace lagwatch::lag {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// A dead group's backlog is read into only if it is short enough to be one aborted transaction.
constexpr OffsetCount kShortBacklog = 64;
constexpr int kMostPollsBetweenFailedPeeks = 8;
constexpr int kMostPollsBetweenPeeks = 64;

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
  const Instant now = circumstances.commits_read;
  Reading reading;
  if (circumstances.commits_fresh) NoteCommit(committed, now, reading);

  if (circumstances.commits_fresh && !committed_) {
    flags_ = {};
    flags_.Set(Flag::kUncommitted);
  } else if (circumstances.commits_fresh && log != nullptr && log->fresh) {
    Measure(*log, circumstances, reading);
  } else {
    KeepStale(log, circumstances.oldest_shown, reading);
  }
  reading.result = {.committed = circumstances.commits_shown ? committed_ : std::nullopt,
                    .lag = lag_,
                    .seconds = seconds_,
                    .partition = partition,
                    .owner = owner,
                    .flags = flags_};
  return reading;
}

void Reader::NoteCommit(Maybe<Offset> committed, Instant now, Reading& reading) {
  const Maybe<Offset> before = std::exchange(committed_, committed);
  standing_ = before == committed;
  if (standing_) return;
  if (before && committed) {
    reading.rewound = committed < before;
    reading.moved = committed > before;
    reading.consumed = std::max<OffsetCount>(0, *committed - *before);
    // No habit is a wait that began before lagwatch looked, spans an outage or was for markers.
    if (reading.moved && !unproven_ && !flags_.Has(Flag::kUnknown) && !flags_.Has(Flag::kTrailing))
      reading.ended_wait = Waited(now);
    unproven_ = false;
  } else {
    lag_ = std::nullopt;
    seconds_ = std::nullopt;
  }
  stride_ = static_cast<float>(reading.consumed);
  standstill_.reset();
  flags_ = {};
  waiting_since_ = kNotWaiting;
}

void Reader::KeepStale(const PartitionLog* log, Instant oldest_shown, Reading& reading) {
  if (measured_ < oldest_shown) {
    lag_ = std::nullopt;
    seconds_ = std::nullopt;
    flags_ = {};
  }
  flags_.Set(Flag::kUnknown);
  if (log != nullptr && flags_.Has(Flag::kBehindLog)) reading.lost = Lost(*log);
  reading.most_seconds = kInfinity;
  reading.waited = Waited(measured_);
}

void Reader::Measure(PartitionLog& log, const Circumstances& circumstances, Reading& reading) {
  const Instant now = circumstances.commits_read;
  // A consumer is not blamed for time in which lagwatch could not reach the broker either.
  if (flags_.Has(Flag::kUnknown) && waiting_since_ != kNotWaiting)
    waiting_since_ += std::max(Duration(0), now - measured_ - circumstances.precision->interval);
  if (lag_) reading.produced = log.growth;
  measured_ = now;
  flags_ = {};
  lag_ = std::max<OffsetCount>(0, *log.end - *committed_);
  seconds_ = 0.0F;
  if (log.cut_back) standstill_.reset();
  if (reading.moved && committed_ >= log.timeline.SettledFrom()) stride_ = 0;

  reading.lost = Lost(log);
  if (reading.lost > 0) flags_.Set(Flag::kBehindLog);
  if (log.start == log.end && LostMayBeMarkers(log)) {
    flags_.Set(Flag::kTrailing);
    if (!standstill_) standstill_ = std::make_unique<Standstill>();
    standstill_->trailing_end = log.end;
  }
  if (committed_ > log.end) {
    flags_.Set(Flag::kAheadOfLog);
    seconds_ = std::nullopt;
  } else if (Position(log) < *log.end) {
    if (!standstill_ && (standing_ || (unproven_ && MayBeMarkers(log))))
      standstill_ = std::make_unique<Standstill>();
    if (!HeldByTransaction(log, now)) return MeasureBacklog(log, circumstances, reading);
    flags_.Set(Flag::kOpenTransaction);
  }
  waiting_since_ = kNotWaiting;
  unproven_ = false;
}

void Reader::MeasureBacklog(PartitionLog& log, const Circumstances& circumstances,
                            Reading& reading) {
  const bool may_be_markers = MayBeMarkers(log);
  if (std::exchange(doubtful_, may_be_markers) && !may_be_markers && !Confirmed(log) &&
      OutlastsRhythm(circumstances)) {
    // Only now is there backlog that is sure to be readable.
    waiting_since_ = kNotWaiting;
    unproven_ = false;
  }
  // The end is read after the commit, and the backlog may have come only in between.
  if (waiting_since_ == kNotWaiting)
    waiting_since_ = std::max(circumstances.commits_read, log.end_answered);
  const Duration waited = Waited(circumstances.commits_read);
  if (may_be_markers && standstill_ && OutlastsRhythm(circumstances)) {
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
  const Instant now = circumstances.commits_read;
  const Dating dating = Date(log, precision);
  // Backlog that was set aside is taken to have been markers until the consumer proves to be stuck,
  // which makes real records likelier. The uncertainty covers both.
  const bool markers = standstill_ && standstill_->trailing_end && !flags_.Has(Flag::kStalled);
  const Arrival& likeliest = markers ? dating.at_horizon : dating.at_position;
  reading.least_seconds = Age(LatestReadable(dating, log, circumstances), now);
  reading.most_seconds =
      dating.at_position.Bounded() ? Age(dating.at_position.earliest, now) : kInfinity;

  const double youngest = Age(likeliest.latest, now);
  const bool narrow = likeliest.Bounded() && Age(likeliest.earliest, now) < kWideRange * youngest;
  if (narrow || likeliest.Tight(precision)) {
    seconds_ = static_cast<float>(Age(likeliest.estimate, now));
    return;
  }
  reading.searching = log.timeline.StampsMayHelp(markers ? dating.horizon : dating.position);
  if (youngest >= Seconds(precision.interval) / 2) {
    // A guess across a wide range could page someone; its young end cannot.
    seconds_ = static_cast<float>(likeliest.Bounded() ? youngest : reading.least_seconds);
  } else {
    seconds_ = std::nullopt;
  }
}

Reader::Dating Reader::Date(const PartitionLog& log, const Precision& precision) {
  Dating dating{.position = Position(log)};
  dating.horizon = SaturatingSum(dating.position, Confirmed(log) ? 0 : kMarkerRun);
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
  const Offset first = std::max(*committed_, log.start.Or(Offset{0}));
  return standstill_ ? std::max(first, standstill_->readable_from.Or(first)) : first;
}

// Offsets that a peek showed to hold nothing readable are no loss.
// Offsets that were deleted before the commit passed them, unless they were seen to be unreadable.
OffsetCount Reader::Passed(const PartitionLog& log) const {
  const bool passed =
      committed_ < log.start && !(standstill_ && standstill_->harmless_to >= log.start);
  return passed ? *log.start - *committed_ : 0;
}

// Retention does this to every idle partition that is written in transactions.
bool Reader::LostMayBeMarkers(const PartitionLog& log) const {
  const OffsetCount passed = Passed(log);
  const bool ended_the_log =
      log.start == log.end || (standstill_ && standstill_->trailing_end >= log.start);
  return passed > 0 && passed <= kMarkerRun && ended_the_log &&
         !(standstill_ && standstill_->record);
}

OffsetCount Reader::Lost(const PartitionLog& log) const {
  return LostMayBeMarkers(log) ? 0 : Passed(log);
}

bool Reader::Confirmed(const PartitionLog& log) const {
  return standstill_ && standstill_->record == Position(log);
}

bool Reader::MayBeMarkers(const PartitionLog& log) const {
  return *log.end - Position(log) <= kMarkerRun && !Confirmed(log);
}

// The extra poll lets a peek settle the matter first.
bool Reader::OutlastsRhythm(const Circumstances& circumstances) const {
  const Precision& precision = *circumstances.precision;
  return unproven_ ||
         Waited(circumstances.commits_read) > circumstances.rhythm + (precision.interval * 3 / 2);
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
  const bool keeps_up = !standstill_ && !unproven_ && position >= log.timeline.SettledFrom();
  if (keeps_up) return std::nullopt;

  const bool held = HeldByTransaction(log, circumstances.commits_read);
  const Duration waited = Waited(circumstances.commits_read);
  const bool overdue = standstill_ && (unproven_ || held ||
                                       waited > circumstances.rhythm + (precision.interval / 2));
  if ((overdue || unproven_) && log.stable_asked != now && log.stable < log.end &&
      log.stable <= SaturatingSum(position, kMarkerRun)) {
    return Wish{.kind = Question::Kind::kStableOffset, .urgency = kInfinity};
  }
  // At or past the stable offset, a read would wait for the transaction.
  may_peek = may_peek && overdue && log.stable > position && now >= standstill_->next_peek;
  const Wish peek{
      .kind = Question::Kind::kNextReadable, .offset = position, .urgency = Seconds(waited)};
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
  const OffsetCount backlog = *log.end - dating.position;
  const double strides = 2.0 * stride_;
  const OffsetCount ahead =
      strides < static_cast<double>(backlog) ? static_cast<OffsetCount>(strides) : backlog;
  const auto loose =
      timeline.FirstLoose(dating.position, SaturatingSum(dating.horizon, ahead), precision);
  if (!loose) return std::nullopt;
  return Probe(timeline, *loose, timeline.Locate(*loose, precision), precision);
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
      Waited(circumstances.commits_read) >
          std::min(circumstances.grace / 2, circumstances.rhythm + (precision.interval * 7 / 2)) &&
      (circumstances.seen_alive || *log.end - dating.position <= kShortBacklog);
  return matters_to_age || matters_to_status;
}

void Reader::LearnNextReadable(const Question& question, const Circumstances& circumstances) {
  if (!standstill_) return;
  const Precision& precision = *circumstances.precision;
  Standstill& standstill = *standstill_;
  if (question.answered) {
    standstill.readable_from = question.offset.Or(question.searched_to);
    if (question.from == std::max(committed_, standstill.harmless_to))
      standstill.harmless_to = standstill.readable_from;
    standstill.record = question.offset;
    standstill.trailing_end = std::nullopt;
    if (!question.offset) {
      // So far there has been nothing to wait for.
      waiting_since_ = kNotWaiting;
      unproven_ = false;
      standstill.rest_polls = 1;
    }
  }
  const int rest =
      std::min<int>(standstill.rest_polls,
                    question.answered ? kMostPollsBetweenPeeks : kMostPollsBetweenFailedPeeks);
  standstill.rest_polls = static_cast<std::uint8_t>(2 * rest);
  standstill.next_peek =
      precision.now.steady + (rest * precision.interval) - (precision.interval / 2);
}

}  // namespace lagwatch::lag
