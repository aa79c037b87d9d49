#include "consumer.h"

#include <algorithm>
#include <utility>

namespace lagwatch::days {
namespace {

constexpr Time kLongestRebalance = 10s;
constexpr Time kLongestWakeUp = 70s;  // With a rebalance and a first commit, it is under 90 s.

}  // namespace

Consumer::Consumer(World& world, std::string group, std::vector<Stream*> topics,
                   const Habits& usual)
    : name(std::move(group)),
      streams(std::move(topics)),
      habits(usual),
      world_(world),
      coordinator_(world, name, usual.members > 0),
      wanted_members_(usual.members) {}

Time Consumer::UsualPause() const {
  const Time start_up = kLongestRebalance + habits.commit_every;
  switch (habits.schedule) {
    case Schedule::kNaps:
      return kNap + start_up;
    case Schedule::kTurns:
      return habits.period + habits.jitter + start_up;
    case Schedule::kOnDemand:
      return kLongestWakeUp + start_up;
    default:
      return habits.commit_every + habits.jitter;
  }
}

void Consumer::Act() {
  if (world_.now < habits.born) return;
  if (cursors.empty()) BeBorn();
  if (world_.now >= habits.deleted && Exists() && members_.empty()) Delete();
  FollowSchedule();
  FollowRoutine();
  KeepMembership();
  if (!awake_ || faults.frozen || faults.absent || rebalance_ends_) return;
  if (habits.capacity) {
    ReadByMember();
  } else {
    Read();
  }
  if (habits.capacity || world_.now >= next_commit_) Commit();
}

void Consumer::BeBorn() {
  Dice& dice = world_.dice;
  Time behind = habits.starts_behind;
  if (habits.schedule == Schedule::kTurns) {
    behind = dice.Between(0s, habits.period);
    next_change_ = turn_ = world_.now - behind + habits.period;
    awake_ = false;
  } else if (habits.schedule == Schedule::kNaps) {
    next_change_ = world_.now + dice.Between(0s, kAwake + kNap);
  } else if (habits.schedule == Schedule::kOnDemand) {
    next_change_ = world_.now + 1min;
  }
  next_routine_ = world_.now + dice.Between(0s, 2h);
  for (Stream* stream : streams) {
    for (PartitionId id = 0; std::cmp_less(id, stream->partitions.size()); ++id) {
      Cursor& cursor = cursors.emplace_back(stream, id);
      cursor.position =
          static_cast<double>(std::min(cursor.Log().OffsetAged(behind), cursor.StableOffset()));
    }
  }
  if (habits.capacity) {
    const Stream& stream = *streams.front();
    const double to_peak = stream.traffic.rate * (1 + stream.traffic.daily_swing) / stream.Rate();
    member_speed_ =
        std::ranges::max(Loads(habits.members)) * to_peak / habits.capacity->utilisation;
  }
  if (habits.born < 0s) Commit();
  next_commit_ = world_.now + dice.Between(0s, habits.commit_every);
}

void Consumer::FollowSchedule() {
  const Time now = world_.now;
  Dice& dice = world_.dice;
  if (now >= habits.retires) {
    awake_ = false;
    return;
  }
  if (awake_ && (faults.frozen || faults.absent)) return;
  const bool busy = std::ranges::any_of(cursors, [](auto& c) { return bool(c.waiting_since); });
  if (habits.schedule == Schedule::kOnDemand && busy) {
    if (awake_) {
      next_change_ = now + dice.Between(1min, 5min);
    } else if (next_change_ == kNever) {
      next_change_ = now + dice.Between(0s, kLongestWakeUp - kTick);
    }
  }
  if (now < next_change_ || (awake_ && habits.schedule == Schedule::kTurns && !drained_)) return;

  if (awake_) Commit();
  awake_ = !awake_;
  drained_ = false;
  next_commit_ = now + habits.commit_every;
  if (habits.schedule == Schedule::kNaps) {
    next_change_ = now + (awake_ ? kAwake : kNap);
  } else if (awake_) {
    next_change_ = now + dice.Between(15s, 45s);  // Even a job with little to do takes a while.
  } else if (habits.schedule == Schedule::kTurns) {
    while (turn_ <= now) turn_ += habits.period;
    next_change_ = turn_ + dice.Between(0s, habits.jitter);
  } else {
    next_change_ = kNever;
  }
}

void Consumer::FollowRoutine() {
  if (habits.routine == Routine::kNone || in_incident || world_.now < next_routine_) return;
  Dice& dice = world_.dice;
  Time wait = dice.Between(1h, 8h);
  if (habits.routine == Routine::kAutoscaling) {
    wanted_members_ = std::clamp(wanted_members_ + dice.OneOf({-2, -1, 1, 2}), 1, 8);
    wait = dice.Scale(3min, 1h);
  } else if (habits.routine == Routine::kDeployment) {
    // One more member comes and the oldest goes, until all are new.
    if (routine_steps_left_ == 0) routine_steps_left_ = 2 * habits.members;
    wanted_members_ = habits.members + (--routine_steps_left_ % 2);
    if (routine_steps_left_ > 0) wait = dice.Between(15s, 1min);
  } else if (habits.routine == Routine::kRewind) {
    const Time back = dice.Between(1min, 8min);
    for (Cursor& cursor : cursors) {
      cursor.furthest = cursor.Log().OffsetAged(back);
      cursor.position = static_cast<double>(cursor.furthest);
      Store(cursor, cursor.furthest);
    }
  } else if (!cursors.back().noticed) {
    NoticePartitions();
  } else if (cursors.size() < 10) {
    GrowTopic();
    wait = dice.Between(0s, 5min);
  }
  next_routine_ = world_.now + wait;
}

void Consumer::KeepMembership() {
  const bool present = !faults.absent && (awake_ || habits.stays_in_naps);
  const std::size_t wanted = present ? wanted_members_ : 0;
  const bool topics_changed =
      std::exchange(second_topic_absent_, faults.second_topic_absent) != faults.second_topic_absent;
  if (members_.size() != wanted || topics_changed || (faults.rebalancing && !rebalance_ends_)) {
    while (members_.size() > wanted) members_.erase(members_.begin());
    while (members_.size() < wanted) members_.push_back(++serial_);
    Rebalance();
  }
  if (!rebalance_ends_ || world_.now < rebalance_ends_ || faults.rebalancing) return;
  rebalance_ends_.reset();
  coordinator_.Settle(Members());
}

void Consumer::Rebalance() {
  // Or else a run of rebalances could make a member miss every turn to commit.
  for (Cursor& cursor : cursors) {
    if (habits.capacity && cursor.commit) Store(cursor, static_cast<std::int64_t>(cursor.position));
  }
  coordinator_.BeginRebalance(Members());
  rebalance_ends_ =
      world_.now + (members_.empty() ? 0s : world_.dice.OneOf({0s, kTick, kLongestRebalance}));
  if (!members_.empty()) *rebalance_ends_ += habits.rebalance_pause;
}

int Consumer::OwnerOf(const Cursor& cursor) const {
  const int count = static_cast<int>(members_.size());
  if (!habits.splits_topics) return cursor.id % count;
  return (2 * (cursor.id % (count / 2))) + (cursor.stream == streams.front() ? 0 : 1);
}

std::string Consumer::ClientId(int member) const {
  return "client-" + std::to_string(members_[member]);
}

std::vector<double> Consumer::Loads(int members) const {
  std::vector<double> loads(members);
  for (const Cursor& cursor : cursors) loads[cursor.id % members] += cursor.stream->Rate(cursor.id);
  return loads;
}

std::vector<Member> Consumer::Members() const {
  std::vector<Member> members;
  for (int index = 0; std::cmp_less(index, members_.size()); ++index) {
    if (faults.second_topic_absent && index % 2 == 1) continue;
    const std::string serial = std::to_string(members_[index]);
    Member& member =
        members.emplace_back("member-" + serial, "", ClientId(index), "/pod-" + serial);
    for (const Stream* stream : streams) {
      Assignment owned{stream->name};
      for (const Cursor& cursor : cursors) {
        if (cursor.stream == stream && cursor.noticed && OwnerOf(cursor) == index)
          owned.partitions.push_back(cursor.id);
      }
      if (!owned.partitions.empty()) member.assignments.push_back(std::move(owned));
    }
  }
  return members;
}

bool Consumer::Reads(const Cursor& cursor) const {
  return cursor.noticed && !cursor.stuck &&
         !(faults.second_topic_absent && cursor.stream != streams.front());
}

void Consumer::Read() {
  drained_ = true;
  for (Cursor& cursor : cursors) {
    const lag::Log& log = cursor.Log();
    const auto limit = static_cast<double>(cursor.StableOffset());
    if (Reads(cursor)) {
      if (cursor.position < static_cast<double>(log.start))
        cursor.position = static_cast<double>(faults.resets_to_end ? log.end : log.start);
      const double speed =
          cursor.stream->partitions[cursor.id].weight *
          (faults.slowed_to ? *faults.slowed_to * cursor.stream->Rate() : habits.speed);
      cursor.position = std::min(limit, cursor.position + (speed * Seconds(kTick)));
    }
    drained_ = drained_ && cursor.position >= limit;
  }
}

void Consumer::ReadByMember() {
  std::erase_if(workers_,
                [&](const auto& entry) { return !std::ranges::contains(members_, entry.first); });
  for (int member = 0; member < MemberCount(); ++member) {
    std::vector<Cursor*> own;
    for (Cursor& cursor : cursors) {
      if (OwnerOf(cursor) == member && Reads(cursor)) own.push_back(&cursor);
    }
    const bool slowed = faults.member_speed && faults.slow_member.value_or(member) == member;
    Worker& worker =
        workers_.try_emplace(members_[member], world_.dice, *habits.capacity, member_speed_)
            .first->second;
    worker.Read(own, slowed ? *faults.member_speed : member_speed_);
  }
  drained_ = std::ranges::all_of(cursors, [](const Cursor& cursor) {
    return cursor.position >= static_cast<double>(cursor.StableOffset());
  });
}

bool Consumer::IsTurnToCommit(const Cursor& cursor) const {
  if (!habits.capacity || !cursor.commit) return true;
  if (members_.empty()) return false;
  return (world_.now + (members_[OwnerOf(cursor)] * kTick)) % habits.commit_every == 0s;
}

void Consumer::Commit() {
  next_commit_ = world_.now + habits.commit_every;
  if (habits.schedule == Schedule::kAlways) next_commit_ += world_.dice.Between(0s, habits.jitter);
  bool moved = false;
  for (Cursor& cursor : cursors) {
    if (!Reads(cursor) || !IsTurnToCommit(cursor)) continue;
    auto offset = static_cast<std::int64_t>(cursor.position);
    if (habits.commits_only_records) {
      offset = std::min(offset, cursor.stream->partitions[cursor.id].readable_end);
      if (offset == 0) continue;
    }
    offset = std::max(cursor.furthest, offset - habits.commits_short_by);
    if (offset == cursor.commit) continue;
    moved = true;
    Store(cursor, offset);
    if (habits.purges && cursor.stream == streams.back() && world_.dice.Chance(0.5))
      cursor.Log().DeleteBefore(offset);
  }
  if (moved) NoteProgress();
  if (drained_) caught_up = world_.now;
}

void Consumer::Store(Cursor& cursor, std::int64_t offset) {
  cursor.commit = offset;
  coordinator_.Commit(cursor.stream->name, cursor.id, offset);
  if (offset <= cursor.furthest) return;
  cursor.furthest = offset;
  cursor.waiting_since.reset();
}

void Consumer::NoteProgress() {
  if (world_.watched && world_.now - last_progress_ >= UsualPause() / 2) {
    ++runs;
    if (last_progress_watched_ && !first_pause_ended) first_pause_ended = world_.now;
  }
  last_progress_ = world_.now;
  last_progress_watched_ = world_.watched;
}

void Consumer::NoteWaiting() {
  for (Cursor& cursor : cursors) {
    const std::int64_t readable_end = cursor.stream->partitions[cursor.id].readable_end;
    if (!cursor.waiting_since && readable_end > cursor.furthest + habits.commits_short_by)
      cursor.waiting_since = world_.now;
  }
}

void Consumer::GrowTopic() {
  Stream* stream = streams.front();
  cursors.push_back({.stream = stream,
                     .id = static_cast<PartitionId>(stream->partitions.size()),
                     .noticed = false});
  stream->Grow();
}

void Consumer::NoticePartitions() {
  if (std::ranges::all_of(cursors, &Cursor::noticed)) return;
  for (Cursor& cursor : cursors) cursor.noticed = true;
  if (!members_.empty()) Rebalance();
}

void Consumer::SeekToEnd() {
  for (Cursor& cursor : cursors) cursor.position = static_cast<double>(cursor.StableOffset());
}

void Consumer::Delete() {
  coordinator_.Delete();
  for (Cursor& cursor : cursors) cursor.commit.reset();
}

void Consumer::Mend() {
  // Clients that start again take a whole interval to their first commit.
  if (faults.frozen || faults.absent) next_commit_ = world_.now + habits.commit_every;
  faults = {};
  drained_ = false;
  for (Cursor& cursor : cursors) cursor.stuck = false;
  NoticePartitions();
}

}  // namespace lagwatch::days
