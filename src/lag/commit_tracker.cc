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
constexpr int kFirstLooksForUnread = 3;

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
  // The first member to find a new partition is not to blame for the time before.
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
  if (anchor_ == Anchor::kCommit) offset_ = offset;
}

Reading CommitTracker::Update(Maybe<Offset> committed, PartitionLog* log,
                              const TopicContext& context) {
  Reading reading{.grace = context.grace};
  if (unread_)
    reading.grace = std::max(context.grace, kFirstLooksForUnread * context.settings->FirstLook());
  if (context.commits_fresh && committed) NoteCommit(*committed, log, context, reading);
  if (context.commits_fresh && !committed) NoteNoCommit(log, context);

  const bool measurable = context.commits_fresh && log != nullptr && log->fresh;
  if (measurable && anchor_ != Anchor::kNothing) {
    Measure(*log, context, reading);
  } else if (context.commits_fresh && anchor_ == Anchor::kNothing) {
    freshness_ = Freshness::kFresh;
  } else {
    KeepStale(context.oldest_shown, reading);
  }
  if (log != nullptr && !log->cut_back) KeepDatingIfAtRisk(*log, context);
  if (freshness_ != Freshness::kWithdrawn) {
    reading.backlog = backlog_;
    reading.lost = GetAhead().lost;
  }
  reading.keeps_up = prompt_moves_ == kMovesThatShowAPace;
  reading.losing = losing_moves_ == kMovesThatShowAPace;
  const bool shows_commit = anchor_ == Anchor::kCommit && context.commits_shown;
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
  if (anchor_ != Anchor::kCommit) flags.Set(unread_ ? Flag::kUnread : Flag::kUncommitted);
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
  unmoved_ = anchor_ == Anchor::kCommit && committed == offset_;
  if (unmoved_) return;
  if (anchor_ == Anchor::kCommit && committed < offset_) {
    reading.move = {.kind = CommitMove::Kind::kBack, .from = offset_};
  } else if (anchor_ == Anchor::kCommit) {
    DescribeAdvance(committed, log, context, reading);
  } else {
    lag_ = std::nullopt;
    seconds_ = std::nullopt;
  }
  // A first commit counts too, if the partition was seen without one.
  if (anchor_ != Anchor::kNothing) origin_ = Origin::kWatched;
  stride_ = static_cast<float>(reading.move.advanced);
  const OffsetCount lost = GetAhead().lost;
  MoveAnchor(Anchor::kCommit, committed);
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
    move.ended_wait = move.ended_pause = waited;
  } else if (waited >= context.settings->FirstLook()) {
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
  if (anchor_ == Anchor::kCommit || !context.group_commits) MoveAnchor(Anchor::kNothing, Offset{});
  if (anchor_ != Anchor::kFirstUnread) seconds_ = std::nullopt;
  lag_ = std::nullopt;
  if (!context.group_commits || log == nullptr || !log->fresh) return;

  if (anchor_ == Anchor::kNothing || *log->end < offset_) {
    MoveAnchor(Anchor::kFirstSeenEnd, *log->end);
    if (!context.first_look) origin_ = Origin::kWatched;
  } else if (anchor_ == Anchor::kFirstSeenEnd && *log->end > offset_) {
    MoveAnchor(Anchor::kFirstUnread, offset_);
  }
}

void CommitTracker::MoveAnchor(Anchor anchor, Offset offset) {
  anchor_ = anchor;
  offset_ = offset;
  backlog_ = Backlog::kUnmeasured;
  Forget();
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
  reading.watched = reading.waited = Waited(measured_);
}

void CommitTracker::Measure(PartitionLog& log, const TopicContext& context, Reading& reading) {
  assert(log.fresh && anchor_ != Anchor::kNothing);
  const Instant now = context.commits_read;
  if (IsStale() && waiting_since_ != kNotWaiting) ExcuseOutage(context);
  freshness_ = Freshness::kFresh;
  measured_ = now;
  if (log.cut_back) Forget();
  if (anchor_ == Anchor::kFirstSeenEnd) backlog_ = JudgeEarlierRecords(log, context);
  if (anchor_ == Anchor::kFirstSeenEnd) return;

  seconds_ = 0.0F;
  if (anchor_ == Anchor::kCommit) NotePace(log, reading);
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

// A consumer is not blamed for time in which lagwatch could not reach the broker either. A job
// whose turn came in that time gets another.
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
  // Nothing was seen to happen to a commit that is found behind the log, or is put there.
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

// Goes by the newest record. If that came while the group was running, it is waiting like any that
// is seen to arrive.
Backlog CommitTracker::JudgeEarlierRecords(const PartitionLog& log, const TopicContext& context) {
  const Instant now = context.commits_read;
  if (log.start.Or(Offset{0}) < offset_) {
    const Arrival newest = log.timeline.Locate(offset_ + -1, *context.precision);
    if (newest.earliest > std::max(context.group_started, now - kAssumedRun)) {
      // The last offset may be a marker.
      MoveAnchor(Anchor::kFirstUnread, std::max(log.start.Or(Offset{0}), offset_ + -2));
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
    const bool awaits_peek = GetAhead().next_peek == Instant::min();
    reading.undecided = IsInherited() && awaits_peek && Waited(now) < context.settings->FirstLook();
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

  // The backlog's age is the longest that the commit can have stood. That it really has is believed
  // once the group has had the time to move it, or has shown on other partitions that it needs
  // none.
  const Duration age = FromSeconds(reading.least_seconds);
  if (context.most_keep_up) reading.waited = std::max(reading.waited, age);
  const bool watched_enough = reading.watched >= context.settings->FirstLook();
  if (age >= reading.grace && (watched_enough || context.most_keep_up)) return Backlog::kStalled;
  reading.undecided = !watched_enough || reading.most_seconds == kInfinity;
  return Backlog::kWaiting;
}

// The records wait, so they have an age. But it is not the consumer that makes them wait.
Backlog CommitTracker::JudgeHeld(const PartitionLog& log, const TopicContext& context,
                                 Reading& reading) {
  EndWait();
  MeasureAge(log, context, reading);
  const Duration limit = std::max(context.grace, context.settings->thresholds.blocked_after);
  const Duration watched = context.commits_read - log.held->since;
  const bool watched_enough = watched >= std::min(limit, context.settings->FirstLook());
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
  const Dating dating = Date(log, context);
  // Backlog that was set aside is taken to have been markers until the consumer proves to be stuck,
  // which makes real records likelier. The uncertainty covers both.
  const bool markers = GetAhead().trailing_end && Waited(now) < reading.grace;
  const Arrival& likeliest = markers ? dating.at_horizon : dating.at_position;
  reading.least_seconds = Age(LatestReadable(dating, context), now);
  reading.most_seconds =
      dating.at_position.Bounded() ? Age(dating.at_position.earliest, now) : kInfinity;

  const double youngest = Age(likeliest.latest, now);
  const bool narrow = likeliest.Bounded() && Age(likeliest.earliest, now) < kWideRange * youngest;
  if (narrow || likeliest.Tight(precision)) {
    seconds_ = static_cast<float>(Age(likeliest.estimate, now));
    return;
  }
  reading.searching = log.timeline.StampsMayHelp(markers ? *dating.horizon : *dating.position);
  if (youngest >= Seconds(precision.interval) / 2) {
    // A guess across a wide range could page someone; its young end cannot.
    seconds_ = static_cast<float>(likeliest.Bounded() ? youngest : reading.least_seconds);
  } else {
    seconds_ = std::nullopt;
  }
}

CommitTracker::Ahead& CommitTracker::ChangeAhead() {
  standing_ = true;
  return memory_.Change().ahead.Change();
}

void CommitTracker::Forget() {
  standing_ = false;
  memory_.Reset();
}

// Call before the timeline is thinned. That spares a `first_reader` until there are too many
// points.
void CommitTracker::KeepDatingIfAtRisk(const PartitionLog& log, const TopicContext& context) {
  if (!standing_ || memory_->best.position || log.end <= Position(log, context)) return;
  if (log.timeline.Size() <= Timeline::kCoarsePoints) return;
  const bool is_reader = backlog_ == Backlog::kWaiting || backlog_ == Backlog::kShort;
  if (is_reader && !IsStale() && log.timeline.Size() <= Timeline::kFinePoints) return;
  memory_.Change();
  Date(log, context);
}

CommitTracker::Dating CommitTracker::Date(const PartitionLog& log, const TopicContext& context) {
  const Offset position = Position(log, context);
  Offset horizon = SaturatingSum(position, Confirmed(position) ? 0 : kMarkerRun);
  if (const auto trailing_end = GetAhead().trailing_end)
    horizon = std::max(position, *trailing_end);
  Dating dating{.position = position,
                .horizon = horizon,
                .at_position = log.timeline.Locate(position, *context.precision),
                .at_horizon = log.timeline.Locate(horizon, *context.precision)};
  if (!memory_) return dating;

  Dating& best = memory_.Change().best;
  Remember(best.position, best.at_position, position, dating.at_position);
  if (horizon < *log.end) Remember(best.horizon, best.at_horizon, horizon, dating.at_horizon);
  return dating;
}

// Everything below this counts as read.
Offset CommitTracker::ReadTo(const TopicContext& context) const {
  return SaturatingSum(offset_, anchor_ == Anchor::kCommit ? context.settings->lag_tolerance : 0);
}

Offset CommitTracker::Position(const PartitionLog& log, const TopicContext& context) const {
  const Offset first = std::max(ReadTo(context), log.start.Or(Offset{0}));
  return memory_ ? std::max(first, GetAhead().readable_from.Or(first)) : first;
}

// Offsets that were deleted before the commit passed them, unless they were seen to be unreadable.
OffsetCount CommitTracker::Passed(const PartitionLog& log, const TopicContext& context) const {
  const Offset read_to = ReadTo(context);
  if (read_to >= log.start || GetAhead().harmless_to >= log.start) return 0;
  return *log.start - read_to;
}

// Retention does this to every idle partition that is written in transactions.
bool CommitTracker::LostMayBeMarkers(const PartitionLog& log, const TopicContext& context) const {
  const OffsetCount passed = Passed(log, context);
  if (passed == 0 || passed > kMarkerRun) return false;
  const bool ended_the_log = log.start == log.end || GetAhead().trailing_end >= log.start;
  return ended_the_log && !GetAhead().record;
}

bool CommitTracker::Confirmed(Offset position) const {
  return passes_markers_ || (memory_ && GetAhead().record == position);
}

bool CommitTracker::MayBeMarkers(const PartitionLog& log, Offset position) const {
  return *log.end - position <= kMarkerRun && !Confirmed(position);
}

// The extra poll lets a peek settle the matter first.
bool CommitTracker::OutlastsInterval(const TopicContext& context) const {
  const Duration usual = context.commit_interval + (context.precision->interval * 3 / 2);
  return IsInherited() || Waited(context.commits_read) > usual;
}

bool CommitTracker::HeldByTransaction(const PartitionLog& log, Offset position, Instant now) const {
  // A commit past the stable offset shows a consumer that reads uncommitted, which nothing holds.
  return now <= log.held->until && offset_ <= log.stable &&
         *log.stable - position <= (Confirmed(position) ? 0 : kMarkerRun);
}

Instant CommitTracker::LatestReadable(const Dating& dating, const TopicContext& context) const {
  const bool may_be_gap = context.compacts.value_or(true) && !Confirmed(*dating.position);
  return may_be_gap ? dating.at_horizon.latest_survivor : dating.at_horizon.latest;
}

}  // namespace lagwatch::lag
