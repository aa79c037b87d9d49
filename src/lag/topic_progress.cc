#include "lag/topic_progress.h"

#include <algorithm>
#include <cmath>

#include "lag/forecasts.h"
#include "lag/saturate.h"

namespace lagwatch::lag {
namespace {

constexpr int kPollsPerRateWindow = 3;

// Kafka Streams deletes the records of these topics as soon as it has committed past them.
bool IsPurgedByItsReader(const std::string& topic) { return topic.ends_with("-repartition"); }

void NoteBlocker(const Reading& reading, const PartitionLog* log, TopicLag& lag) {
  const Duration age = *reading.open_for;
  if (log == nullptr || !log->stable || (lag.blocker && lag.blocker->age >= age)) return;
  OpenTransaction transaction{reading.result.partition, *log->stable, age};
  if (log->producer) {
    transaction.producer_id = log->producer->id;
    transaction.transactional_id = log->producer->transactional_id;
  }
  lag.blocker = std::make_shared<const OpenTransaction>(std::move(transaction));
}

}  // namespace

void TopicProgress::SetRows(std::span<const PartitionRow> rows, bool whole) {
  std::vector<CommitTracker> trackers;
  trackers.reserve(rows.size());
  auto old = trackers_.begin();
  // A partition without a commit keeps its clock when it loses its owner, as in a rebalance.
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
  *this = {};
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

void TopicProgress::SetContext(const TopicLog& topic, const Input& input) {
  const bool most_keep_up = context_.most_keep_up;
  context_ = input.context;
  context_.most_keep_up = most_keep_up;
  context_.commit_interval =
      std::max({commit_interval_.Usual(), input.group_interval, context_.usual_pause});
  context_.interval_known = commit_interval_.Known() || context_.usual_pause > Duration(0);
  context_.first_look = !looked_;
  // A member that is behind and took long over one batch is given as long for the next. Meanwhile
  // the status is unknown, which ends no alert.
  const bool on_trial = trend_.GetCourse() == Trend::Course::kUnclear;
  const Duration wait = std::max(context_.commit_interval, on_trial ? last_pause_ : Duration(0));
  context_.grace = std::max(context_.settings->thresholds.stall_after,
                            (wait + context_.precision->interval) * 3 / 2);
  if (!topic.retention) return;
  context_.compacts = topic.retention->compacts;
  context_.retention_by_size = topic.retention->bytes.has_value();
}

TopicTotals TopicProgress::Update(TopicLog& topic, const Input& input, TopicLag& lag,
                                  PendingProbes& pending) {
  if (life_ != topic.Life()) StartAfresh(topic.Life());
  const std::int32_t unlisted = TrackUnread(topic, input.commits);
  SetContext(topic, input);

  // Each timeline lies elsewhere in memory. Waiting for them one by one would take longest of all.
  for (const CommitTracker& tracker : trackers_) {
    if (const PartitionLog* log = topic.Partition(tracker.partition)) log->timeline.Prefetch();
  }

  TopicTotals totals;
  lag.topic = topic.Name();
  lag.partitions.reserve(trackers_.size());
  auto commit = input.commits.begin();
  for (CommitTracker& tracker : trackers_) {
    while (commit != input.commits.end() && commit->partition < tracker.partition) ++commit;
    const bool committed = commit != input.commits.end() && commit->partition == tracker.partition;
    PartitionLog* log = topic.Partition(tracker.partition);
    const Backlog backlog = Read(tracker, committed ? &*commit : nullptr, log, input, totals, lag);
    if (log == nullptr || !log->fresh) continue;
    if (!committed && log->start < log->end) totals.facts.has_records = true;
    if (backlog == Backlog::kNone || backlog == Backlog::kUnmeasured) continue;
    topic.has_backlog = true;
    if (tracker.NextRequest(*log, context_, true)) pending.push_back({&tracker, &topic, &context_});
  }
  if (context_.commits_shown) lag.flagged[std::to_underlying(Flag::kUnread)] += unlisted;
  totals.ReportAge(lag);
  CountMissed(topic, input, totals, lag);
  FollowPace(totals, lag);
  FollowInterest(input, totals, lag);
  lag.catchup_seconds = CatchUpSeconds(lag, totals, rates_, trend_, context_);
  lag.retention_headroom_seconds = RetentionHeadroom(lag, totals, topic);

  TopicFacts& facts = totals.facts;
  looked_ |= context_.commits_fresh;
  unread_arrived_ = facts.unread_waiting + facts.stalled_unread > 0;
  context_.most_keep_up = totals.keeping_up >= (std::ssize(trackers_) + 1) / 2;
  facts.lag = &lag;
  facts.grace = context_.grace;
  facts.course = trend_.GetCourse();
  facts.clear = totals.unclear == 0;
  facts.left = interest_ == Interest::kLeft;
  return totals;
}

// Adds one partition to `totals` and `lag`.
Backlog TopicProgress::Read(CommitTracker& tracker, const Commit* commit, PartitionLog* log,
                            const Input& input, TopicTotals& totals, TopicLag& lag) {
  const Maybe<Offset> committed = commit != nullptr ? Maybe(commit->offset) : std::nullopt;
  Reading reading =
      committed && !input.share_lags.empty()
          ? ReadShare(tracker, *committed, input.share_lags[commit - input.commits.data()], log)
          : tracker.Update(committed, log, context_);
  if (input.is_share_group) reading.result.owner = std::nullopt;
  if (input.ownership_known && committed && !tracker.Owner())
    reading.result.flags.Set(Flag::kUnowned);
  if (reading.open_for) NoteBlocker(reading, log, lag);
  if (reading.move.kind == CommitMove::Kind::kBack || !replays_.empty()) FollowReplay(reading);
  totals.Add(reading, lag);
  if (reading.watched >= context_.ShortestStandstill())
    totals.facts.standing_lag = std::max(totals.facts.standing_lag, reading.result.lag.Or(0));
  return reading.backlog;
}

// The tracker follows a position. What is shown is the broker's own start offset and lag.
Reading TopicProgress::ReadShare(CommitTracker& tracker, Offset start, Maybe<OffsetCount> lag,
                                 PartitionLog* log) {
  if (log != nullptr && std::cmp_greater_equal(tracker.partition, shares_.size()))
    shares_.resize(tracker.partition + 1);
  Reading reading;
  if (context_.commits_fresh && lag && log != nullptr && log->fresh) {
    const bool held = context_.commits_read <= log->held_until;
    SharePartition& share = shares_[tracker.partition];
    const SharePartition::Step step = share.Note(
        {context_.commits_read, start, *lag, *log->end, held ? log->stable : std::nullopt});
    tracker.CorrectSharePosition(step.from);
    context_.last_completion = share.LastCompletion();
    reading = tracker.Update(step.to, log, context_);
    context_.last_completion.reset();
    reading.completed_beyond = step.completed_beyond;
  } else {
    TopicContext stale = context_;
    stale.commits_fresh = false;
    reading = tracker.Update(std::nullopt, nullptr, stale);
    reading.lag_untold = !lag;
  }
  PartitionLag& row = reading.result;
  row.committed = std::nullopt;
  if (!row.lag) return reading;
  const SharePartition& share = shares_.at(tracker.partition);
  row.committed = share.Start();
  row.lag = share.Lag();
  const auto completion = share.LastCompletion();
  reading.left_behind = completion && context_.commits_read - *completion < reading.waited;
  return reading;
}

void TopicProgress::FollowReplay(Reading& reading) {
  const Instant now = context_.commits_read;
  PartitionLag& row = reading.result;
  if (reading.move.kind == CommitMove::Kind::kBack)
    replays_[row.partition].NoteRewind(now - context_.precision->interval, reading.move.from,
                                       *row.committed);
  const auto replay = replays_.find(row.partition);
  if (replay == replays_.end()) return;
  if (reading.backlog == Backlog::kNone || replay->second.IsOver(now, context_.grace)) {
    replays_.erase(replay);
    return;
  }
  const Duration length = replay->second.Length(now);
  if (length < context_.grace || reading.backlog != Backlog::kWaiting) return;
  reading.backlog = Backlog::kStalled;
  reading.looping = true;
  reading.watched = reading.waited = length;
  row.flags.Set(Flag::kStalled);
}

void TopicProgress::CountMissed(const TopicLog& topic, const Input& input,
                                const TopicTotals& totals, TopicLag& lag) {
  lag.newly_missed = jumps_.Note({.advance = totals.advance,
                                  .worked = input.worked,
                                  .interval = context_.precision->interval,
                                  .by_others = input.moved_by_others,
                                  .purges = IsPurgedByItsReader(topic.Name())});
  lag.newly_missed.deleted = SaturatingSum(lag.newly_missed.deleted, totals.newly_lost);
  missed_.deleted = SaturatingSum(missed_.deleted, lag.newly_missed.deleted);
  missed_.skipped = SaturatingSum(missed_.skipped, lag.newly_missed.skipped);
  lag.missed = missed_;
}

void TopicProgress::FollowPace(const TopicTotals& totals, TopicLag& lag) {
  const Precision& precision = *context_.precision;
  const Instant now = context_.commits_read;
  if (totals.moved || totals.rewound) last_progress_ = precision.now.ToWall(now);
  lag.last_progress = last_progress_;
  if (totals.moved) {
    commit_interval_.Note(totals.ended_wait, context_.settings->FirstLook());
    last_pause_ = totals.ended_wait;
  }
  if (totals.rewound || totals.held) trend_.NoteBreak();
  if ((totals.moved || totals.rewound) && !totals.held) trend_.NoteMove();
  if (totals.rewound || lag.flagged[std::to_underlying(Flag::kUnknown)] > 0) {
    rates_ = {};
    return;
  }

  const Duration first_look = context_.settings->FirstLook();
  const Duration habit = context_.commit_interval;
  if (lag.flagged[std::to_underlying(Flag::kStalled)] > 0) {
    trend_.NoteStall();
  } else if (!totals.facts.worst_wait) {
    trend_.NoteCaughtUp();
  } else if (totals.moved && !totals.held && !totals.IsAnyOverdue(context_) && lag.lag_sum) {
    trend_.Note(now, {*lag.lag_sum, totals.least_seconds, totals.most_seconds},
                {.slice = std::max((first_look / 4) - (precision.interval / 2), habit * 3 / 4),
                 .margin = precision.interval,
                 .current = std::max(first_look / 4, habit * 5 / 4) + (2 * precision.interval),
                 .proof = first_look});
  }

  // What was deleted or skipped has not been consumed.
  const OffsetCount jumped = SaturatingSum(
      totals.advance.known_lost,
      SaturatingSum(lag.newly_missed.skipped, lag.newly_missed.deleted - totals.newly_lost));
  const OffsetCount read = totals.advance.offsets - std::min(totals.advance.offsets, jumped);
  rates_.Note(now, SaturatingSum(read, totals.completed_beyond), totals.produced,
              std::max(kPollsPerRateWindow * precision.interval,
                       2 * std::max(commit_interval_.Usual(), context_.usual_pause)));
  lag.consume_rate = rates_.Consumed();
  lag.produce_rate = rates_.Produced();
}

void TopicProgress::FollowInterest(const Input& input, const TopicTotals& totals,
                                   const TopicLag& lag) {
  const Instant now = context_.commits_read;
  if (!context_.commits_fresh) return;
  const bool has_reader = owned_ || totals.moved || totals.rewound;
  // What may be markers may yet turn out to be records that were abandoned long ago.
  const bool in_doubt = totals.unclear == 0 && lag.flagged[std::to_underlying(Flag::kTrailing)] > 0;
  if (interest_ == Interest::kUnseen && in_doubt && !has_reader) return;
  if (has_reader || totals.unclear == 0) {
    interest_ = Interest::kAttended;
    unattended_since_ = now;
    return;
  }
  if (interest_ == Interest::kUnseen) {
    // Behind a commit that retention has passed, the oldest record no longer tells how long it was.
    const Instant since =
        totals.found_lost ? Instant::min() : now - FromSeconds(totals.least_seconds);
    unattended_since_ = std::min(unattended_since_, since);
  }
  // A loss from long ago must not page while a rebalance hides who reads what.
  if ((input.owners_would_show || totals.found_lost) &&
      unattended_since_ <= now - input.inactive_after)
    interest_ = Interest::kLeft;
}

}  // namespace lagwatch::lag
