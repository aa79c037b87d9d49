#include "lag/commit_tracker.h"

#include <algorithm>
#include <cassert>
#include <chrono>
#include <limits>

namespace lagwatch::lag {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr std::uint8_t kMovesThatShowAPace = 3;
// A group that was there before lagwatch is taken to have run for this long.
constexpr Duration kAssumedRun = std::chrono::minutes(10);
constexpr Duration kLongestLeeway = std::chrono::minutes(5);  // Around the turn of a job.
// Clients look for new partitions every five minutes, and the default stall-after is two.
constexpr int kWarmUpsForUnread = 3;

double Age(Instant arrival, Instant now) { return std::max(0.0, Seconds(now - arrival)); }

void Remember(Maybe<Offset>& kept_offset, Arrival& kept, Offset offset, Arrival& arrival) {
  if (kept_offset == offset) {
    kept.Narrow(arrival);
    arrival = kept;
  } else {
    kept_offset = offset;
    kept = arrival;
  }
}

void CountMove(std::uint8_t& moves) {
  if (moves < kMovesThatShowAPace) ++moves;
}

bool IsReadable(Backlog backlog) {
  return backlog == Backlog::kWaiting || backlog == Backlog::kStalled;
}

}  // namespace

void CommitTracker::SetOwner(Maybe<std::int32_t> owner) {
  // The wait on a new partition starts when it gets its first owner, who could not read it before.
  if (owner && unread_ && !ever_owned_ && backlog_ == Backlog::kWaiting) EndWait();
  owner_ = owner;
  if (owner) ever_owned_ = true;
  unread_ = false;
}

void CommitTracker::SetUnread() {
  owner_ = std::nullopt;
  unread_ = true;
}

void CommitTracker::CorrectSharePosition(Offset offset) {
  passes_markers_ = true;
  if (offset_kind_ == OffsetKind::kCommit) offset_ = offset;
}

Reading CommitTracker::Update(Maybe<Offset> committed, PartitionLog* log,
                              const TopicContext& context) {
  Reading reading{.grace = context.grace};
  if (unread_)
    reading.grace = std::max(context.grace, kWarmUpsForUnread * context.settings->WarmUp());
  if (context.commits_fresh && committed) NoteCommit(*committed, log, context, reading);
  if (context.commits_fresh && !committed) NoteNoCommit(log, context);

  const bool measurable = context.commits_fresh && log != nullptr && log->fresh;
  if (measurable && offset_kind_ != OffsetKind::kNothing) {
    Measure(*log, context, reading);
  } else if (context.commits_fresh && offset_kind_ == OffsetKind::kNothing) {
    freshness_ = Freshness::kFresh;
  } else {
    KeepStale(context.oldest_shown, reading);
  }
  if (log != nullptr && !log->cut_back) KeepArrivalsIfAtRisk(*log, context);
  assert(standing_ || (!standing_facts_.best && !standing_facts_.ahead));
  if (freshness_ != Freshness::kWithdrawn) {
    reading.backlog = backlog_;
    reading.lost = GetAhead().lost;
  }
  reading.keeps_up = prompt_moves_ == kMovesThatShowAPace;
  reading.losing = losing_moves_ == kMovesThatShowAPace;
  const bool shows_commit = offset_kind_ == OffsetKind::kCommit && context.commits_shown;
  reading.result = {.committed = shows_commit ? Maybe(offset_) : std::nullopt,
                    .lag = lag_,
                    .seconds = seconds_,
                    .partition = partition,
                    .owner = owner_,
                    .flags = MakeFlags(reading)};
  return reading;
}

Flags CommitTracker::MakeFlags(const Reading& reading) const {
  Flags flags;
  if (IsStale()) flags.Set(Flag::kUnknown);
  if (freshness_ == Freshness::kWithdrawn) return flags;
  if (offset_kind_ != OffsetKind::kCommit) flags.Set(unread_ ? Flag::kUnread : Flag::kUncommitted);
  if (reading.lost > 0) flags.Set(Flag::kBehindLog);
  if (backlog_ == Backlog::kAheadOfLog) flags.Set(Flag::kAheadOfLog);
  if (backlog_ == Backlog::kTrailing) flags.Set(Flag::kTrailing);
  if (backlog_ == Backlog::kStalled) flags.Set(Flag::kStalled);
  if (backlog_ == Backlog::kHeld || backlog_ == Backlog::kBlocked)
    flags.Set(Flag::kOpenTransaction);
  return flags;
}

void CommitTracker::NoteCommit(Offset committed, const PartitionLog* log,
                               const TopicContext& context, Reading& reading) {
  unmoved_ = offset_kind_ == OffsetKind::kCommit && committed == offset_;
  if (unmoved_) return;
  if (offset_kind_ == OffsetKind::kCommit && committed < offset_) {
    reading.move = {.kind = CommitMove::Kind::kBack, .from = offset_};
  } else if (offset_kind_ == OffsetKind::kCommit) {
    DescribeAdvance(committed, log, context, reading);
  } else {
    lag_ = std::nullopt;
    seconds_ = std::nullopt;
  }
  // A first commit counts too, if the partition was seen without one.
  if (offset_kind_ != OffsetKind::kNothing) origin_ = Origin::kWatched;
  stride_ = static_cast<float>(reading.move.advanced);
  const OffsetCount lost = GetAhead().lost;
  SetOffset(OffsetKind::kCommit, committed);
  // A commit that moves and stays behind the log must not have the same loss counted again.
  if (reading.move.kind == CommitMove::Kind::kForward && lost > reading.move.advanced)
    ChangeAhead().lost = lost - reading.move.advanced;
}

// Call while the tracker still holds the last poll's state.
void CommitTracker::DescribeAdvance(Offset committed, const PartitionLog* log,
                                    const TopicContext& context, Reading& reading) const {
  CommitMove& move = reading.move;
  move = {.kind = CommitMove::Kind::kForward, .from = offset_, .advanced = committed - offset_};
  const OffsetCount lost = GetAhead().lost;
  move.known_lost = std::min(move.advanced, lost);
  // A wait that spans an outage, or was for markers or a transaction, says nothing of the group.
  if (IsStale() || !(IsReadable(backlog_) || backlog_ == Backlog::kShort)) return;

  const Duration waited = Waited(context.commits_read);
  if (!IsInherited()) {
    move.ended_wait = waited;
    move.ended_pause = waited;
  } else if (waited >= context.settings->WarmUp()) {
    move.ended_pause = std::max(waited, FromSeconds(seconds_.Or(0)));
  }
  move.backlog_before = lag_.Or(0);
  if (log == nullptr || !log->start || committed < *log->start || !IsReadable(backlog_)) return;

  move.overtaken = std::max<OffsetCount>(0, Passed(*log, context) - lost);
  const Duration usual = (2 * context.commit_interval) + (context.precision->interval * 3 / 2);
  // An application that deletes what it has read leaves the start exactly at its commit.
  const bool may_be_purge = !context.interval_known && committed == *log->start;
  move.was_overdue = backlog_ == Backlog::kStalled || (waited > usual && !may_be_purge);
}

// Without a commit, only what arrives while the group is running is known to be waiting for it.
void CommitTracker::NoteNoCommit(const PartitionLog* log, const TopicContext& context) {
  unmoved_ = true;
  if (offset_kind_ == OffsetKind::kCommit || !context.group_commits)
    SetOffset(OffsetKind::kNothing, Offset{});
  if (offset_kind_ != OffsetKind::kFirstUnread) seconds_ = std::nullopt;
  lag_ = std::nullopt;
  if (!context.group_commits || log == nullptr || !log->fresh) return;

  if (offset_kind_ == OffsetKind::kNothing || *log->end < offset_) {
    SetOffset(OffsetKind::kFirstSeenEnd, *log->end);
    if (!context.first_poll) origin_ = Origin::kWatched;
  } else if (offset_kind_ == OffsetKind::kFirstSeenEnd && *log->end > offset_) {
    SetOffset(OffsetKind::kFirstUnread, offset_);
  }
}

void CommitTracker::SetOffset(OffsetKind kind, Offset offset) {
  offset_kind_ = kind;
  offset_ = offset;
  backlog_ = Backlog::kUnmeasured;
  ForgetStandingFacts();
  waiting_since_ = kNotWaiting;
}

void CommitTracker::KeepStale(Instant oldest_shown, Reading& reading) {
  freshness_ = measured_ < oldest_shown ? Freshness::kWithdrawn : Freshness::kStale;
  if (freshness_ == Freshness::kWithdrawn) {
    lag_ = std::nullopt;
    seconds_ = std::nullopt;
  }
  if (backlog_ == Backlog::kBlocked && seconds_) reading.open_for = FromSeconds(*seconds_);
  reading.most_seconds = kInfinity;
  reading.waited = Waited(measured_);
  reading.watched = reading.waited;
}

void CommitTracker::Measure(PartitionLog& log, const TopicContext& context, Reading& reading) {
  assert(log.fresh && offset_kind_ != OffsetKind::kNothing);
  const Instant now = context.commits_read;
  if (IsStale() && waiting_since_ != kNotWaiting) ExcuseOutage(context);
  freshness_ = Freshness::kFresh;
  measured_ = now;
  if (log.cut_back) ForgetStandingFacts();
  if (offset_kind_ == OffsetKind::kFirstSeenEnd) backlog_ = JudgeEarlierRecords(log, context);
  if (offset_kind_ == OffsetKind::kFirstSeenEnd) return;

  seconds_ = 0.0F;
  if (offset_kind_ == OffsetKind::kCommit) NotePace(log, reading);
  MeasureLoss(log, context, reading);
  if (offset_ > *log.end) {
    backlog_ = Backlog::kAheadOfLog;
    seconds_ = std::nullopt;
  } else if (Position(log, context) < *log.end) {
    backlog_ = JudgeBacklog(log, context, reading);
    return;
  } else if (log.start == log.end && LostMayBeMarkers(log, context)) {
    backlog_ = Backlog::kTrailing;
    ChangeAhead().trailing_end = log.end;
  } else {
    backlog_ = Backlog::kNone;
  }
  EndWait();
}

// Takes the time in which lagwatch could not reach the broker out of the wait, as the consumer
// probably could not either. A scheduled job that was due in that time gets time for another try.
void CommitTracker::ExcuseOutage(const TopicContext& context) {
  const Instant now = context.commits_read;
  const Duration pause = context.usual_pause;
  const Duration leeway =
      std::min<Duration>(pause / 10, kLongestLeeway) + context.ShortestStandstill();
  const bool missed_turn = freshness_ == Freshness::kWithdrawn && pause > Duration(0) &&
                           Waited(measured_) < pause + leeway && Waited(now) > pause - leeway;
  waiting_since_ += std::max(Duration(0), now - measured_ - context.precision->interval);
  if (missed_turn) waiting_since_ = std::max(waiting_since_, now - (pause / 4));
}

void CommitTracker::EndWait() {
  waiting_since_ = kNotWaiting;
  origin_ = Origin::kWatched;
}

void CommitTracker::NotePace(const PartitionLog& log, Reading& reading) {
  if (lag_) reading.produced = log.growth;
  lag_ = std::max<OffsetCount>(0, *log.end - offset_);
  if (reading.move.kind != CommitMove::Kind::kForward) return;

  if (offset_ >= log.timeline.SettledFrom()) stride_ = 0;
  const auto lag = static_cast<float>(*lag_);
  const bool prompt = reading.move.advanced >= reading.move.backlog_before / 2;
  if (prompt) CountMove(prompt_moves_);
  if (prompt || lag < lag_after_move_) {
    losing_moves_ = 0;
  } else {
    CountMove(losing_moves_);
  }
  lag_after_move_ = lag;
}

void CommitTracker::MeasureLoss(const PartitionLog& log, const TopicContext& context,
                                Reading& reading) {
  if (!log.start) return;
  // Count a loss only when the log's start is seen to pass the commit. It is none if the commit was
  // below the start when first seen, or has just been reset to there.
  const bool first_sight = !start_seen_;
  start_seen_ = true;
  const OffsetCount lost = LostMayBeMarkers(log, context) ? 0 : Passed(log, context);
  if (lost == 0 && GetAhead().lost == 0) return;
  Ahead& ahead = ChangeAhead();
  reading.found_lost = first_sight && lost > 0;
  const bool put_there = reading.move.kind == CommitMove::Kind::kBack ||
                         (reading.move.kind == CommitMove::Kind::kNone && !unmoved_);
  if (!first_sight && !put_there) reading.newly_lost = std::max<OffsetCount>(0, lost - ahead.lost);
  ahead.lost = lost;
}

// For a partition without a commit, and with no new records since it was first seen. If its newest
// record came while the group was running, the group should have read it, so it counts as backlog.
Backlog CommitTracker::JudgeEarlierRecords(const PartitionLog& log, const TopicContext& context) {
  const Instant now = context.commits_read;
  if (log.start.Or(Offset{0}) < offset_) {
    const Arrival newest = log.timeline.Locate(offset_ + -1, *context.precision);
    if (newest.earliest > std::max(context.group_started, now - kAssumedRun)) {
      // The last offset may be a marker.
      SetOffset(OffsetKind::kFirstUnread, std::max(log.start.Or(Offset{0}), offset_ + -2));
      return Backlog::kUnmeasured;
    }
    if (now - newest.latest < context.settings->thresholds.inactive_after)
      return Backlog::kEarlierRecords;
  }
  EndWait();
  return Backlog::kNone;
}

Backlog CommitTracker::JudgeBacklog(PartitionLog& log, const TopicContext& context,
                                    Reading& reading) {
  const Instant now = context.commits_read;
  const Offset position = Position(log, context);
  const bool may_be_markers = MayBeMarkers(log, position);
  if (unmoved_ || (IsInherited() && may_be_markers)) standing_ = true;
  if (HeldByTransaction(log, position, now)) return JudgeHeld(log, context, reading);

  const bool was_doubtful = backlog_ == Backlog::kShort || backlog_ == Backlog::kTrailing;
  // Only now is there backlog that is sure to be readable.
  if (was_doubtful && !may_be_markers && !Confirmed(position) && OutlastsInterval(context))
    EndWait();
  // The end is read after the commit, and the backlog may have come only in between.
  if (waiting_since_ == kNotWaiting) waiting_since_ = std::max(now, log.end_answered);

  if (may_be_markers && standing_ && OutlastsInterval(context)) {
    seconds_ = std::nullopt;
    if (!GetAhead().trailing_end) ChangeAhead().trailing_end = log.end;
    const bool awaits_fetch = GetAhead().next_fetch == Instant::min();
    reading.undecided = IsInherited() && awaits_fetch && Waited(now) < context.settings->WarmUp();
    return Backlog::kTrailing;
  }
  reading.waited = Waited(now);
  if (const auto completion = context.last_completion)
    reading.waited = std::max(Waited(*completion), now - *completion);
  reading.watched = reading.waited;
  reading.inherited = IsInherited();
  MeasureAge(log, context, reading);
  const Backlog backlog = may_be_markers ? Backlog::kShort : JudgeWait(context, reading);
  if (backlog != Backlog::kStalled)
    log.first_reader = std::min(log.first_reader.Or(*log.end), position);
  return backlog;
}

Backlog CommitTracker::JudgeWait(const TopicContext& context, Reading& reading) const {
  if (reading.waited >= reading.grace) return Backlog::kStalled;
  if (!IsInherited()) return Backlog::kWaiting;

  // The backlog was there before lagwatch, so the commit may have stood for as long as the backlog
  // is old. Believe that once the group has had time to commit and has not, or if it commits
  // promptly on most other partitions.
  const Duration age = FromSeconds(reading.least_seconds);
  if (context.most_keep_up) reading.waited = std::max(reading.waited, age);
  const bool watched_enough = reading.watched >= context.settings->WarmUp();
  if (age >= reading.grace && (watched_enough || context.most_keep_up)) return Backlog::kStalled;
  reading.undecided = !watched_enough || reading.most_seconds == kInfinity;
  return Backlog::kWaiting;
}

// For backlog behind an open transaction. It has an age, but is no stall: the consumer cannot read
// it.
Backlog CommitTracker::JudgeHeld(const PartitionLog& log, const TopicContext& context,
                                 Reading& reading) {
  assert(log.held);
  EndWait();
  MeasureAge(log, context, reading);
  const Duration limit = std::max(context.grace, context.settings->thresholds.blocked_after);
  const Duration watched = context.commits_read - log.held->since;
  const bool watched_enough = watched >= std::min(limit, context.settings->WarmUp());
  const Duration open_for = std::max(watched, FromSeconds(reading.least_seconds));
  if (open_for >= limit) reading.open_for = open_for;
  if (reading.open_for && watched_enough) return Backlog::kBlocked;
  reading.undecided = !watched_enough && reading.most_seconds >= Seconds(limit);
  return Backlog::kHeld;
}

void CommitTracker::MeasureAge(const PartitionLog& log, const TopicContext& context,
                               Reading& reading) {
  const Precision& precision = *context.precision;
  const Instant now = context.commits_read;
  const Arrivals arrivals = FindArrivals(log, context);
  // Backlog that was set aside is taken to have been markers until the consumer proves to be stuck,
  // which makes real records likelier. The uncertainty covers both.
  const bool markers = GetAhead().trailing_end && Waited(now) < reading.grace;
  const Arrival& likeliest = markers ? arrivals.past_markers_arrival : arrivals.position_arrival;
  reading.least_seconds = Age(LatestReadable(arrivals, context), now);
  reading.most_seconds = arrivals.position_arrival.Bounded()
                             ? Age(arrivals.position_arrival.earliest, now)
                             : kInfinity;

  const double youngest = Age(likeliest.latest, now);
  const bool narrow = likeliest.Bounded() && Age(likeliest.earliest, now) < kWideRange * youngest;
  if (narrow || likeliest.Tight(precision)) {
    seconds_ = static_cast<float>(Age(likeliest.estimate, now));
    return;
  }
  reading.searching =
      log.timeline.StampsMayHelp(markers ? *arrivals.past_markers : *arrivals.position);
  if (youngest >= Seconds(precision.interval) / 2) {
    // The age is known only roughly. Report its lower bound, since a guess could raise a false
    // alert.
    seconds_ = static_cast<float>(likeliest.Bounded() ? youngest : reading.least_seconds);
  } else {
    seconds_ = std::nullopt;
  }
}

CommitTracker::Ahead& CommitTracker::ChangeAhead() {
  standing_ = true;
  return standing_facts_.ahead.Change();
}

void CommitTracker::ForgetStandingFacts() {
  standing_ = false;
  standing_facts_ = {};
}

// Saves the arrival times of a standing commit if Timeline::Thin could lose them, so call it first.
// Thin keeps the detail for commits that are expected to move, unless it has too many points.
void CommitTracker::KeepArrivalsIfAtRisk(const PartitionLog& log, const TopicContext& context) {
  if (!standing_ || standing_facts_.best || log.end <= Position(log, context)) return;
  if (log.timeline.Size() <= Timeline::kCoarsePoints) return;
  const bool is_reader = backlog_ == Backlog::kWaiting || backlog_ == Backlog::kShort;
  if (is_reader && !IsStale() && log.timeline.Size() <= Timeline::kFinePoints) return;
  standing_facts_.best.Change();
  FindArrivals(log, context);
}

CommitTracker::Arrivals CommitTracker::FindArrivals(const PartitionLog& log,
                                                    const TopicContext& context) {
  const Offset position = Position(log, context);
  Offset past_markers = SaturatingSum(position, Confirmed(position) ? 0 : kMarkerRun);
  if (const auto trailing_end = GetAhead().trailing_end)
    past_markers = std::max(position, *trailing_end);
  Arrivals arrivals{.position = position,
                    .past_markers = past_markers,
                    .position_arrival = log.timeline.Locate(position, *context.precision),
                    .past_markers_arrival = log.timeline.Locate(past_markers, *context.precision)};
  if (!standing_facts_.best) return arrivals;

  Arrivals& best = standing_facts_.best.Change();
  Remember(best.position, best.position_arrival, position, arrivals.position_arrival);
  if (past_markers < *log.end)
    Remember(best.past_markers, best.past_markers_arrival, past_markers,
             arrivals.past_markers_arrival);
  return arrivals;
}

// Everything below this counts as read.
Offset CommitTracker::ReadTo(const TopicContext& context) const {
  return SaturatingSum(offset_,
                       offset_kind_ == OffsetKind::kCommit ? context.settings->lag_tolerance : 0);
}

Offset CommitTracker::Position(const PartitionLog& log, const TopicContext& context) const {
  const Offset first = std::max(ReadTo(context), log.start.Or(Offset{0}));
  return standing_facts_.ahead ? std::max(first, GetAhead().readable_from.Or(first)) : first;
}

// Offsets that were deleted before the commit passed them, unless they were seen to be unreadable.
OffsetCount CommitTracker::Passed(const PartitionLog& log, const TopicContext& context) const {
  const Offset read_to = ReadTo(context);
  if (read_to >= log.start || GetAhead().harmless_to >= log.start) return 0;
  return *log.start - read_to;
}

// Whether the offsets deleted ahead of the commit may be only transaction markers. On an idle
// partition the commit rests before the last marker, and retention deletes that in the end.
bool CommitTracker::LostMayBeMarkers(const PartitionLog& log, const TopicContext& context) const {
  const OffsetCount passed = Passed(log, context);
  if (passed == 0 || passed > kMarkerRun) return false;
  const bool ended_the_log = log.start == log.end || GetAhead().trailing_end >= log.start;
  return ended_the_log && !GetAhead().record;
}

bool CommitTracker::Confirmed(Offset position) const {
  return passes_markers_ || (standing_facts_.ahead && GetAhead().record == position);
}

bool CommitTracker::MayBeMarkers(const PartitionLog& log, Offset position) const {
  return *log.end - position <= kMarkerRun && !Confirmed(position);
}

// Whether the backlog has waited for longer than the group's commit interval. One more poll is
// allowed, in which a fetch can show whether it is only markers.
bool CommitTracker::OutlastsInterval(const TopicContext& context) const {
  const Duration usual = context.commit_interval + (context.precision->interval * 3 / 2);
  return IsInherited() || Waited(context.commits_read) > usual;
}

bool CommitTracker::HeldByTransaction(const PartitionLog& log, Offset position, Instant now) const {
  // A commit past the stable offset shows a consumer that reads uncommitted, which nothing holds.
  return now <= log.held->until && offset_ <= log.stable &&
         *log.stable - position <= (Confirmed(position) ? 0 : kMarkerRun);
}

Instant CommitTracker::LatestReadable(const Arrivals& arrivals, const TopicContext& context) const {
  const bool may_be_gap = context.compacts.value_or(true) && !Confirmed(*arrivals.position);
  return may_be_gap ? arrivals.past_markers_arrival.latest_survivor
                    : arrivals.past_markers_arrival.latest;
}

}  // namespace lagwatch::lag
