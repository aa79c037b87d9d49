#include "lag/topic_progress.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

#include "lag/forecasts.h"

namespace lagwatch::lag {
namespace {

constexpr int kPollsPerRateWindow = 3;
constexpr std::size_t kFewestTrackersToPack = 3;  // Fewer would get no smaller.

// Kafka Streams deletes the records of these topics as soon as it has committed past them.
bool IsPurgedByItsReader(const std::string& topic) { return topic.ends_with("-repartition"); }

void NoteBlocker(const Reading& reading, const PartitionLog* log, TopicLag& lag) {
  const Duration age = *reading.open_for;
  if (log == nullptr || !log->stable || (lag.blocker && lag.blocker->age >= age)) return;
  OpenTransaction transaction{reading.result.partition, *log->stable, age};
  if (log->held->producer) {
    transaction.producer_id = log->held->producer->id;
    transaction.transactional_id = log->held->producer->transactional_id;
  }
  lag.blocker = std::move(transaction);
}

}  // namespace

void TopicProgress::Pack() {
  assert(!packed_);
  if (trackers_.size() >= kFewestTrackersToPack)
    packed_ = PackedTrackers(std::exchange(trackers_, {}));
}

void TopicProgress::Unpack() {
  if (!packed_) return;
  trackers_ = std::move(packed_.Change()).Unpack();
  packed_.Reset();
}

std::optional<ProbeRequest> TopicProgress::NextRequest(std::size_t index, const PartitionLog& log,
                                                       const TopicContext& context,
                                                       bool may_fetch) {
  return packed_ ? packed_.Change().NextRequest(index, log, context, may_fetch)
                 : trackers_.at(index).NextRequest(log, context, may_fetch);
}

void TopicProgress::LearnNextReadable(std::size_t index, const Question& question,
                                      const TopicContext& context) {
  Unpack();
  trackers_.at(index).LearnNextReadable(question, context);
}

void TopicProgress::SetRows(std::span<const PartitionRow> rows, bool whole) {
  assert(std::ranges::is_sorted(rows, {}, &PartitionRow::partition));
  Unpack();
  std::vector<CommitTracker> trackers;
  trackers.reserve(rows.size());
  auto old = trackers_.begin();
  // Keep the tracker of a partition without a commit when it loses its owner, as in a rebalance, so
  // that its wait does not start again.
  const auto keep_unread_before = [&](PartitionId partition) {
    for (; old != trackers_.end() && old->partition < partition; ++old) {
      if (!whole || old->HasCommit()) continue;
      old->SetUnread();
      trackers.push_back(std::move(*old));
    }
  };
  for (const auto& [partition, owner] : rows) {
    keep_unread_before(partition);
    const bool stays = old != trackers_.end() && old->partition == partition;
    trackers.push_back(stays ? std::move(*old++) : CommitTracker(partition));
    trackers.back().SetOwner(owner);
  }
  keep_unread_before(partitions_checked_);
  trackers_ = std::move(trackers);
  owned_ = std::ranges::any_of(
      rows, [](const PartitionRow& row) { return static_cast<bool>(row.owner); });
  reads_whole_ = whole;
  partitions_checked_ = 0;
}

void TopicProgress::StartAfresh(std::uint64_t life) {
  std::vector<PartitionRow> rows;
  for (const CommitTracker& tracker : trackers_) {
    if (!tracker.IsUnread()) rows.push_back({tracker.partition, tracker.Owner()});
  }
  const bool whole = reads_whole_;
  *this = TopicProgress(topic_);
  life_ = life;
  SetRows(rows, whole);
}

// Gives trackers to some partitions that have neither owner nor commit, and counts the rest.
std::int32_t TopicProgress::TrackUnread(TopicLog& topic, std::span<const Commit> commits) {
  const PartitionId size = topic.PartitionCount();
  const auto is_untracked = [&](PartitionId id) {
    return !std::ranges::binary_search(trackers_, id, {}, &CommitTracker::partition) &&
           !std::ranges::binary_search(commits, id, {}, &Commit::partition);
  };
  const auto track = [&](PartitionId id) {
    const auto place = std::ranges::lower_bound(trackers_, id, {}, &CommitTracker::partition);
    trackers_.emplace(place, id)->SetUnread();
    --untracked_unread_;
  };

  if (!reads_whole_) return 0;
  if (partitions_checked_ != size) {
    partitions_checked_ = size;
    const auto exists = [&](PartitionId id) { return id >= 0 && id < size; };
    const auto is_hidden = [&](PartitionId id) {
      return exists(id) &&
             !std::ranges::binary_search(trackers_, id, {}, &CommitTracker::partition);
    };
    untracked_unread_ = static_cast<std::int32_t>(
        size - std::ranges::count_if(trackers_, exists, &CommitTracker::partition) -
        std::ranges::count_if(commits, is_hidden, &Commit::partition));
    auto room = kListedUnread - std::ranges::count(trackers_, true, &CommitTracker::IsUnread);
    for (PartitionId id = 0; id < size && room > 0 && untracked_unread_ > 0; ++id) {
      if (!is_untracked(id)) continue;
      track(id);
      --room;
    }
  }
  if (untracked_unread_ > 0 && !unread_arrived_) {
    const auto written = std::ranges::find_if(topic.Grown(), is_untracked);
    if (written != topic.Grown().end()) track(*written);
  }
  return untracked_unread_;
}

TopicContext TopicProgress::MakeContext(const TopicLog& topic, const Input& input) const {
  TopicContext context = input.context;
  context.most_keep_up = most_keep_up_;
  context.commit_interval =
      std::max({moves_->interval.Usual(), input.group_interval, context.usual_pause});
  context.interval_known = moves_->interval.Known() || context.usual_pause > Duration(0);
  context.first_poll = !polled_;
  // A member that is behind and took long over one batch is given as long for the next. Meanwhile
  // the status is unknown, which ends no alert.
  const bool on_trial = trend_.GetDirection() == Trend::Direction::kUnclear;
  const Duration wait =
      std::max(context.commit_interval, on_trial ? moves_->last_pause : Duration(0));
  context.grace = std::max(context.settings->thresholds.stall_after,
                           (wait + context.precision->interval) * 3 / 2);
  if (topic.retention) {
    context.compacts = topic.retention->compacts;
    context.retention_by_size = topic.retention->bytes.has_value();
  }
  return context;
}

TopicTotals TopicProgress::Update(TopicLog& topic, Input input, TopicLag& lag,
                                  PendingProbeList& pending) {
  assert(std::ranges::is_sorted(input.commits, {}, &Commit::partition));
  Unpack();
  if (life_ != topic.Life()) StartAfresh(topic.Life());
  const std::int32_t unlisted = TrackUnread(topic, input.commits);
  input.context = MakeContext(topic, input);
  const TopicContext& context = input.context;

  // The timelines are scattered in memory. Without prefetching, cache misses would take most of
  // this function's time.
  for (const CommitTracker& tracker : trackers_) {
    if (const PartitionLog* log = topic.Partition(tracker.partition)) log->timeline.Prefetch();
  }

  TopicTotals totals;
  std::vector<PartitionLag> rows;
  rows.reserve(trackers_.size());
  std::vector<PendingProbes::Tracker> askers;
  auto commit = input.commits.begin();
  for (CommitTracker& tracker : trackers_) {
    while (commit != input.commits.end() && commit->partition < tracker.partition) ++commit;
    const bool committed = commit != input.commits.end() && commit->partition == tracker.partition;
    PartitionLog* log = topic.Partition(tracker.partition);
    const Reading reading = Read(tracker, committed ? &*commit : nullptr, log, input);
    rows.push_back(reading.result);
    totals.Add(reading, lag);
    if (reading.open_for) NoteBlocker(reading, log, lag);
    if (reading.watched >= context.ShortestStandstill())
      totals.facts.standing_lag = std::max(totals.facts.standing_lag, reading.result.lag.Or(0));

    if (log == nullptr || !log->fresh) continue;
    if (!committed && log->start < log->end) totals.facts.has_records = true;
    if (reading.backlog == Backlog::kNone || reading.backlog == Backlog::kUnmeasured) continue;
    topic.has_backlog = true;
    if (tracker.NextRequest(*log, context, /*may_fetch=*/true))
      askers.push_back({static_cast<std::uint32_t>(rows.size() - 1), tracker.partition});
  }
  if (!askers.empty()) pending.push_back({&topic, this, context, std::move(askers)});
  lag.topic = topic_;
  lag.partitions = PackedRows<PartitionLag>(rows);
  if (context.commits_shown) lag.flagged[std::to_underlying(Flag::kUnread)] += unlisted;
  totals.ReportAge(lag);
  CountMissed(topic, input, totals, lag);
  FollowPace(context, totals, lag);
  FollowTopicUse(input, totals, lag);
  lag.catchup_seconds = CatchUpSeconds(lag, totals, rates_, trend_, context);
  lag.retention_headroom_seconds = RetentionHeadroom(lag, totals, topic);

  TopicFacts& facts = totals.facts;
  polled_ |= context.commits_fresh;
  unread_arrived_ = facts.unread_waiting + facts.stalled_unread > 0;
  most_keep_up_ = totals.keeping_up >= (std::ssize(trackers_) + 1) / 2;
  facts.lag = &lag;
  facts.grace = context.grace;
  facts.direction = trend_.GetDirection();
  facts.clear = totals.unclear == 0;
  facts.left = use_ == TopicUse::kLeft;
  Pack();
  return totals;
}

// `commit` is null if the partition has none, and `log` if it is not known to exist.
Reading TopicProgress::Read(CommitTracker& tracker, const Commit* commit, PartitionLog* log,
                            const Input& input) {
  const Maybe<Offset> committed = commit != nullptr ? Maybe(commit->offset) : std::nullopt;
  Reading reading = commit != nullptr && input.is_share_group
                        ? ReadShare(tracker, *commit, log, input.context)
                        : tracker.Update(committed, log, input.context);
  if (input.is_share_group) reading.result.owner = std::nullopt;
  if (input.ownership_known && committed && !tracker.Owner())
    reading.result.flags.Set(Flag::kUnowned);
  if (reading.move.kind == CommitMove::Kind::kBack || (rare_ && !rare_->replays.empty()))
    FollowReplay(input.context, reading);
  return reading;
}

// The tracker follows a position. What is shown is the broker's own start offset and lag.
Reading TopicProgress::ReadShare(CommitTracker& tracker, const Commit& commit, PartitionLog* log,
                                 TopicContext context) {
  std::vector<SharePartition>& shares = rare_.Change().shares;
  if (log != nullptr && std::cmp_greater_equal(tracker.partition, shares.size()))
    shares.resize(tracker.partition + 1);
  Reading reading;
  if (context.commits_fresh && commit.share_lag && log != nullptr && log->fresh) {
    const bool held = context.commits_read <= log->held->until;
    SharePartition& share = shares[tracker.partition];
    const SharePartition::Step step =
        share.Note({context.commits_read, commit.offset, *commit.share_lag, *log->end,
                    held ? log->stable : std::nullopt});
    tracker.CorrectSharePosition(step.from);
    context.last_completion = share.LastCompletion();
    reading = tracker.Update(step.to, log, context);
    reading.completed_beyond = step.completed_beyond;
  } else {
    context.commits_fresh = false;
    reading = tracker.Update(std::nullopt, log, context);
    reading.lag_untold = !commit.share_lag;
  }
  PartitionLag& row = reading.result;
  row.committed = std::nullopt;
  if (!row.lag) return reading;
  const SharePartition& share = shares.at(tracker.partition);
  row.committed = share.Start();
  row.lag = share.Lag();
  const auto completion = share.LastCompletion();
  reading.left_behind = completion && context.commits_read - *completion < reading.waited;
  return reading;
}

void TopicProgress::FollowReplay(const TopicContext& context, Reading& reading) {
  std::map<PartitionId, ReplayLoop>& replays = rare_.Change().replays;
  const Instant now = context.commits_read;
  PartitionLag& row = reading.result;
  if (reading.move.kind == CommitMove::Kind::kBack)
    replays[row.partition].NoteRewind(now - context.precision->interval, reading.move.from,
                                      *row.committed);
  const auto replay = replays.find(row.partition);
  if (replay == replays.end()) return;
  if (reading.backlog == Backlog::kNone || replay->second.IsOver(now, context.grace)) {
    replays.erase(replay);
    return;
  }
  const Duration length = replay->second.Length(now);
  if (length < context.grace || reading.backlog != Backlog::kWaiting) return;
  reading.backlog = Backlog::kStalled;
  reading.looping = true;
  reading.watched = length;
  reading.waited = length;
  row.flags.Set(Flag::kStalled);
}

void TopicProgress::CountMissed(const TopicLog& topic, const Input& input,
                                const TopicTotals& totals, TopicLag& lag) {
  MissedOffsets newly = jumps_.Note({.advance = totals.advance,
                                     .worked = input.worked,
                                     .interval = input.context.precision->interval,
                                     .by_others = input.moved_by_others,
                                     .purges = IsPurgedByItsReader(topic.Name())});
  newly.deleted = SaturatingSum(newly.deleted, totals.newly_lost);
  if (newly != MissedOffsets{}) {
    lag.newly_missed = newly;
    MissedOffsets& missed = rare_.Change().missed;
    missed.deleted = SaturatingSum(missed.deleted, newly.deleted);
    missed.skipped = SaturatingSum(missed.skipped, newly.skipped);
  }
  if (rare_->missed != MissedOffsets{}) lag.missed = rare_->missed;
}

void TopicProgress::FollowPace(const TopicContext& context, const TopicTotals& totals,
                               TopicLag& lag) {
  const Precision& precision = *context.precision;
  const Instant now = context.commits_read;
  if (totals.moved || totals.rewound) moves_.Change().last = precision.now.ToWall(now);
  lag.last_progress = moves_->last;
  if (totals.moved) {
    moves_.Change().interval.Note(totals.ended_wait, context.settings->WarmUp());
    moves_.Change().last_pause = totals.ended_wait;
  }
  if (totals.rewound || totals.held) trend_.NoteBreak();
  if ((totals.moved || totals.rewound) && !totals.held) trend_.NoteMove();
  if (totals.rewound || lag.Flagged(Flag::kUnknown) > 0) {
    rates_ = {};
    return;
  }

  const Duration warm_up = context.settings->WarmUp();
  const Duration habit = context.commit_interval;
  if (lag.Flagged(Flag::kStalled) > 0) {
    trend_.NoteStall();
  } else if (!totals.facts.worst_wait) {
    trend_.NoteCaughtUp();
  } else if (totals.moved && !totals.held && !totals.IsAnyOverdue(context) && lag.lag_sum) {
    trend_.Note(now, {*lag.lag_sum, totals.least_seconds, totals.most_seconds},
                {.slice = std::max((warm_up / 4) - (precision.interval / 2), habit * 3 / 4),
                 .margin = precision.interval,
                 .current = std::max(warm_up / 4, habit * 5 / 4) + (2 * precision.interval),
                 .proof = warm_up});
  }

  // What was deleted or skipped has not been consumed.
  const OffsetCount jumped = SaturatingSum(
      totals.advance.known_lost,
      SaturatingSum(lag.newly_missed->skipped, lag.newly_missed->deleted - totals.newly_lost));
  const OffsetCount read = totals.advance.offsets - std::min(totals.advance.offsets, jumped);
  rates_.Note(now, SaturatingSum(read, totals.completed_beyond), totals.produced,
              std::max(kPollsPerRateWindow * precision.interval,
                       2 * std::max(moves_->interval.Usual(), context.usual_pause)));
  lag.consume_rate = rates_.Consumed();
  lag.produce_rate = rates_.Produced();
}

void TopicProgress::FollowTopicUse(const Input& input, const TopicTotals& totals,
                                   const TopicLag& lag) {
  const Instant now = input.context.commits_read;
  if (!input.context.commits_fresh) return;
  const bool has_reader = owned_ || totals.moved || totals.rewound;
  // Backlog that may be only transaction markers does not show that the group uses the topic: it
  // may yet prove to be records that were abandoned long ago.
  const bool in_doubt = totals.unclear == 0 && lag.Flagged(Flag::kTrailing) > 0;
  if (use_ == TopicUse::kNeverSeenRead && in_doubt && !has_reader) return;
  if (has_reader || totals.unclear == 0) {
    use_ = TopicUse::kInUse;
    unread_since_ = now;
    return;
  }
  if (use_ == TopicUse::kNeverSeenRead) {
    // If retention has passed the commit, the oldest record no longer tells how long the topic has
    // gone unread. Assume that it was for ever.
    const Instant since =
        totals.found_lost ? Instant::min() : now - FromSeconds(totals.least_seconds);
    unread_since_ = std::min(unread_since_, since);
  }
  // A topic counts as left only if a reader would be visible, which in a rebalance it is not. The
  // exception is a loss from before lagwatch started, which would otherwise raise an alert
  // meanwhile.
  if ((input.owners_would_show || totals.found_lost) && unread_since_ <= now - input.inactive_after)
    use_ = TopicUse::kLeft;
}

}  // namespace lagwatch::lag
