#include "incidents.h"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>
#include <vector>

namespace lagwatch::days {
namespace {

constexpr Time kStallAfter = 2min;
constexpr Time kUnreadGrace = 6min;  // Clients refresh their metadata every 5 minutes.
constexpr Time kTransactionGrace = 16min;
constexpr Time kSessionTimeout = 45s;

// Conditions.

Until Elapsed(Scene scene, Time time) {
  return [&world = scene.world, end = scene.world.now + time] { return world.now >= end; };
}

Until Watched(Scene scene, Time time) {
  return [&world = scene.world, end = scene.world.time_watched + time] {
    return world.time_watched >= end;
  };
}

// A record waits on one of the partitions that are `affected`.
Until RecordWaits(Scene scene, bool (*affected)(const Cursor&) = nullptr) {
  return [=] {
    std::optional<Time>& evident = scene.incident.evident;
    for (const Cursor& cursor : scene.consumer.cursors) {
      if (cursor.waiting_since && (affected == nullptr || affected(cursor)))
        evident = std::min(evident.value_or(kNever), *cursor.waiting_since);
    }
    return evident.has_value();
  };
}

bool IsStuck(const Cursor& cursor) { return cursor.stuck; }

Time StallGrace(Scene scene, Time least = kStallAfter) {
  const auto poll = std::chrono::ceil<Time>(scene.world.kafka.settings.poll.interval);
  return std::max(least, (scene.consumer.UsualPause() + poll) * 3 / 2);
}

// Somebody comes to mend it, and not before its alert is well overdue.
Until Endured(Scene scene, Time grace, Time least = 10min) {
  Incident& incident = scene.incident;
  World& world = scene.world;
  incident.evident = incident.evident.value_or(world.now);
  incident.grace = grace;
  return Watched(scene, std::max({least, world.dice.Scale(10min, world.plan.longest_incident),
                                  *incident.evident + grace + 5min - world.now}));
}

// For what is over in a moment.
void Happen(Scene scene) {
  scene.incident.evident = scene.world.now;
  scene.incident.grace = kStallAfter;
}

Until Overtaken(Scene scene, double by) {
  return [=] {
    return std::ranges::any_of(scene.consumer.cursors, [&](const Cursor& cursor) {
      return cursor.position + by < static_cast<double>(cursor.Log().start);
    });
  };
}

Until RetentionIsUsed(Scene scene, double share) {
  return [=] {
    return std::ranges::any_of(scene.consumer.cursors, [&](const Cursor& cursor) {
      return cursor.stream->RetentionUsed(cursor.id, cursor.furthest) >= share;
    });
  };
}

Cursor& AnyCursor(Scene scene) {
  std::vector<Cursor>& cursors = scene.consumer.cursors;
  return cursors[scene.world.dice.Whole(0, static_cast<int>(cursors.size()) - 1)];
}

// Scripts.

Script Die(Scene scene) {
  scene.consumer.faults.frozen = true;
  if (scene.consumer.habits.schedule == Schedule::kAlways && scene.world.dice.Chance(0.5))
    co_yield Elapsed(scene, kSessionTimeout);  // Killed, so they do not say goodbye.
  scene.consumer.faults.absent = true;
  co_yield RecordWaits(scene);
  co_yield Endured(scene, StallGrace(scene));
}

Script Hang(Scene scene) {
  scene.consumer.faults.frozen = true;
  co_yield RecordWaits(scene);
  co_yield Endured(scene, StallGrace(scene));
}

Script StickPartition(Scene scene) {
  AnyCursor(scene).stuck = true;
  co_yield RecordWaits(scene, IsStuck);
  co_yield Endured(scene, StallGrace(scene));
}

Script StickMember(Scene scene) {
  Consumer& consumer = scene.consumer;
  const int member = consumer.OwnerOf(AnyCursor(scene));
  for (Cursor& cursor : consumer.cursors) cursor.stuck = consumer.OwnerOf(cursor) == member;
  co_yield RecordWaits(scene, IsStuck);
  co_yield Endured(scene, StallGrace(scene));
}

Script StickBeforeFirstCommit(Scene scene) {
  scene.consumer.GrowTopic();
  scene.consumer.NoticePartitions();
  scene.consumer.cursors.back().stuck = true;
  co_yield RecordWaits(scene, IsStuck);
  co_yield Endured(scene, StallGrace(scene));
}

Script LeaveUnread(Scene scene) {
  for (int i = scene.world.dice.Whole(1, 2); i > 0; --i) scene.consumer.GrowTopic();
  co_yield RecordWaits(scene, [](const Cursor& cursor) { return !cursor.noticed; });
  co_yield Endured(scene, StallGrace(scene, kUnreadGrace));
}

Script LoseSecondTopic(Scene scene) {
  Consumer& consumer = scene.consumer;
  consumer.faults.second_topic_absent = true;
  for (Cursor& cursor : consumer.cursors) cursor.stuck = cursor.stream == consumer.streams.back();
  co_yield RecordWaits(scene, IsStuck);
  co_yield Endured(scene, StallGrace(scene));
}

Script HangTransaction(Scene scene) {
  const Cursor& cursor = AnyCursor(scene);
  Stream::Partition& partition = cursor.stream->partitions[cursor.id];
  partition.will_hang = true;
  co_yield [&] { return partition.hangs_since.has_value(); };
  scene.incident.evident = partition.hangs_since;
  co_yield Endured(scene, kTransactionGrace, 25min);
  cursor.stream->EndHangingTransaction(cursor.id);
}

Script Replay(Scene scene) {
  Cursor& cursor = AnyCursor(scene);
  cursor.stuck = true;
  scene.consumer.faults.replays = true;
  const int steps = scene.world.dice.Whole(3, 11);
  const int stride = scene.world.dice.Whole(1, 50);
  co_yield RecordWaits(scene, IsStuck);
  const Until over = Endured(scene, StallGrace(scene));
  for (int step = 0; !over(); step = (step + 1) % steps) {
    scene.consumer.Store(cursor, cursor.furthest - (std::int64_t{steps - 1 - step} * stride));
    co_yield Elapsed(scene, kTick);
  }
}

Script StickRebalance(Scene scene) {
  scene.consumer.faults.rebalancing = true;
  co_yield RecordWaits(scene);
  scene.incident.evident = std::max(scene.incident.began, *scene.incident.evident);
  co_yield Endured(scene, StallGrace(scene));
}

Script SlowDown(Scene scene) {
  scene.consumer.faults.slowed_to = scene.world.dice.Real(0.3, 0.7);
  // A trend shows only over several commits.
  co_yield Endured(scene, 20min + (6 * scene.consumer.UsualPause()));
}

Script CrashLoop(Scene scene) {
  Dice& dice = scene.world.dice;
  Faults& faults = scene.consumer.faults;
  const Time longest_back_off = dice.Between(15s, 2min);
  faults.frozen = true;
  for (const Until over = Endured(scene, 20min); !over();) {
    faults.absent = false;
    co_yield Elapsed(scene, dice.Between(20s, 40s));
    faults.absent = true;
    co_yield Elapsed(scene, dice.Between(10s, longest_back_off));
  }
  scene.consumer.SeekToEnd();
}

Script DeleteGroup(Scene scene) {
  scene.consumer.faults.absent = true;  // Kafka deletes only an empty group.
  co_yield Watched(scene, scene.world.dice.Scale(45s, 10min));
  scene.consumer.Delete();
  co_yield Endured(scene, StallGrace(scene));
}

Script NearlyLose(Scene scene) {
  Faults& faults = scene.consumer.faults;
  if (scene.world.dice.Chance(0.5)) {
    faults.frozen = true;
  } else {
    faults.slowed_to = scene.world.dice.Real(0.1, 0.3);
  }
  co_yield RetentionIsUsed(scene, 0.75);
  scene.incident.evident = scene.world.now;
  scene.incident.grace = 5min;
  co_yield RetentionIsUsed(scene, 0.95);
}

Script LoseWhileStuck(Scene scene) {
  scene.consumer.faults.frozen = true;
  co_yield Overtaken(scene, 0);
  co_yield Endured(scene, kStallAfter);
}

Script LoseWhileSlow(Scene scene) {
  const double share = scene.world.dice.Real(0.1, 0.3);
  scene.consumer.faults.slowed_to = share;
  // Commits cannot tell a loss of a few seconds' reading from reading.
  co_yield Overtaken(scene, share * scene.consumer.streams.front()->traffic.rate * 120);
  Happen(scene);
  co_yield Elapsed(scene, 1min);
}

Script LoseAndReset(Scene scene) {
  scene.consumer.faults.slowed_to = scene.world.dice.Real(0.1, 0.3);
  scene.consumer.faults.resets_to_end = true;
  co_yield Overtaken(scene, 0);
  Happen(scene);
  co_yield Elapsed(scene, 2 * kTick);
}

Script ResetToEnd(Scene scene) {
  Consumer& consumer = scene.consumer;
  consumer.faults.absent = true;
  co_yield Elapsed(scene, scene.world.dice.Between(5min, 30min));
  consumer.SeekToEnd();
  for (Cursor& cursor : consumer.cursors) consumer.Store(cursor, cursor.Log().end);
  Happen(scene);
  co_yield Elapsed(scene, scene.world.dice.Between(20s, 90s));
}

Script SeekPastBacklog(Scene scene) {
  scene.consumer.faults.slowed_to = scene.world.dice.Real(0.2, 0.5);
  co_yield Elapsed(scene, scene.world.dice.Between(40min, 80min));
  scene.consumer.SeekToEnd();
  Happen(scene);
}

// These need members with a Capacity.

Until Overloaded(Scene scene) { return Endured(scene, 15min); }

Script SlowOneMember(Scene scene) {
  Consumer& consumer = scene.consumer;
  const int member = consumer.OwnerOf(AnyCursor(scene));
  const double load = consumer.Loads(consumer.MemberCount())[member];
  consumer.faults.slow_member = member;
  consumer.faults.member_speed = load * scene.world.dice.Real(0.1, 0.7);
  co_yield Overloaded(scene);
}

double MeanLoad(const Consumer& consumer) {
  const std::vector<double> loads = consumer.Loads(consumer.MemberCount());
  return std::ranges::fold_left(loads, 0.0, std::plus()) / consumer.MemberCount();
}

Script SlowAllMembers(Scene scene) {
  scene.consumer.faults.member_speed = MeanLoad(scene.consumer) * scene.world.dice.Real(0.2, 0.75);
  co_yield Overloaded(scene);
}

Script HeatPartition(Scene scene) {
  const Cursor& cursor = AnyCursor(scene);
  double& hot_key = cursor.stream->partitions[cursor.id].hot_key;
  hot_key = scene.consumer.MemberSpeed() * scene.world.dice.Scale(1, 4);
  co_yield Overloaded(scene);
  hot_key = 0;
}

// The factor by which the first topic's writes must rise to fill the average member `times` over.
double SurgeFor(const Consumer& consumer, double times) {
  const Stream& stream = *consumer.streams.front();
  double own = 0;
  for (PartitionId id = 0; std::cmp_less(id, stream.partitions.size()); ++id)
    own += stream.Rate(id) / consumer.MemberCount();
  return 1 + (((times * consumer.MemberSpeed()) - MeanLoad(consumer)) / own);
}

Script Surge(Scene scene) {
  Dice& dice = scene.world.dice;
  double& surge = scene.consumer.streams.front()->surge;
  const double top = SurgeFor(scene.consumer, dice.Scale(1.1, 3));
  const int steps = dice.OneOf({1, 1, 12, 60});
  for (int step = 1; step <= steps; ++step) {
    surge = 1 + ((top - 1) * step / steps);
    co_yield Elapsed(scene, kTick);
  }
  co_yield Overloaded(scene);
  surge = 1;
}

// It is over long before its backlog is.
Script Flood(Scene scene) {
  Dice& dice = scene.world.dice;
  Stream& stream = *scene.consumer.streams.front();
  scene.consumer.faults.flooded = true;
  stream.surge = SurgeFor(scene.consumer, dice.Real(10, 20));
  co_yield Elapsed(scene, dice.Between(1min, 2min));
  stream.surge = 1;
  co_yield Overloaded(scene);
}

Script KeepRebalancing(Scene scene) {
  Dice& dice = scene.world.dice;
  Faults& faults = scene.consumer.faults;
  faults.keeps_rebalancing = true;
  for (const Until over = Overloaded(scene); !over();) {
    faults.rebalancing = true;
    co_yield Elapsed(scene, dice.Between(30s, 60s));
    faults.rebalancing = false;
    co_yield Elapsed(scene, dice.Between(10s, 20s));
  }
}

// Whom each can befall.

const Traffic& TrafficOf(const Consumer& c) { return c.streams.front()->traffic; }
bool HasShortRetention(const Consumer& c) { return TrafficOf(c).retention < kDay; }
bool HasCapacity(const Consumer& c) { return c.habits.capacity.has_value(); }
// Hours of standing still lose it no records, and it is not kept for overloads.
bool IsSafe(const Consumer& c) { return c.Exists() && !HasShortRetention(c) && !HasCapacity(c); }
bool TakesTurns(const Consumer& c) { return c.habits.schedule == Schedule::kTurns; }
bool IsService(const Consumer& c) { return IsSafe(c) && c.habits.schedule == Schedule::kAlways; }
bool IsJoined(const Consumer& c) { return IsService(c) && c.habits.members > 0; }
bool IsMemberless(const Consumer& c) { return IsService(c) && c.habits.members == 0; }
bool CanGrow(const Consumer& c) { return c.cursors.size() < 10 && c.habits.commits_short_by == 0; }
bool IsPlain(const Consumer& c) {
  return IsService(c) && IsBusy(c) && TrafficOf(c).longest_transaction == 0s && !c.habits.purges;
}
bool IsPrompt(const Consumer& c) { return IsPlain(c) && IsJoined(c) && c.UsualPause() <= 30s; }
// Five minutes of its traffic are 5,000 records or more.
bool IsHeavy(const Consumer& c) { return IsPrompt(c) && TrafficOf(c).rate >= 25; }
bool IsAtRisk(const Consumer& c) { return HasShortRetention(c) && IsBusy(c); }

using Group = const Consumer&;

constexpr IncidentKind kKinds[] = {
    {"members die", [](Group c) { return IsSafe(c) && !TakesTurns(c); }, Die},
    {"job misses its turn", [](Group c) { return TakesTurns(c); }, Die},
    {"members hang",
     [](Group c) { return IsSafe(c) && c.habits.members > 0 && c.habits.period < kDay; }, Hang},
    {"stuck partition", IsJoined, StickPartition},
    {"stuck partition, no members", IsMemberless, StickPartition},
    {"stuck member", [](Group c) { return IsJoined(c) && c.habits.members > 1; }, StickMember},
    {"stuck partition, no commit", [](Group c) { return IsJoined(c) && CanGrow(c); },
     StickBeforeFirstCommit},
    {"unread partitions", [](Group c) { return IsJoined(c) && CanGrow(c); }, LeaveUnread},
    {"unread partitions, no members", [](Group c) { return IsMemberless(c) && CanGrow(c); },
     LeaveUnread},
    {"readers of one topic die", [](Group c) { return c.habits.splits_topics; }, LoseSecondTopic},
    {"hanging transaction",
     [](Group c) { return IsBusy(c) && TrafficOf(c).longest_transaction > 0s; }, HangTransaction},
    {"replay loop",
     [](Group c) {
       return IsPrompt(c) && c.habits.commit_every == kTick && c.cursors.back().furthest > 1000;
     },
     Replay},
    {"stuck rebalance", IsJoined, StickRebalance},
    {"slow consumer", IsPlain, SlowDown},
    {"crash loop", [](Group c) { return !c.Exists(); }, CrashLoop},
    {"group deleted", IsPrompt, DeleteGroup},
    {"near loss by time", [](Group c) { return IsAtRisk(c) && !TrafficOf(c).by_size; }, NearlyLose,
     true},
    {"near loss by size", [](Group c) { return IsAtRisk(c) && TrafficOf(c).by_size; }, NearlyLose,
     true},
    {"loss while stuck", IsAtRisk, LoseWhileStuck},
    {"loss while slow", IsAtRisk, LoseWhileSlow},
    {"loss and reset to the end", IsAtRisk, LoseAndReset},
    {"stopped and moved to the end", IsHeavy, ResetToEnd},
    {"member seeks to the end", IsHeavy, SeekPastBacklog},
    {"slow member", [](Group c) { return HasCapacity(c) && c.habits.members > 1; }, SlowOneMember},
    {"slow members", HasCapacity, SlowAllMembers},
    {"hot key", HasCapacity, HeatPartition},
    {"surge", HasCapacity, Surge},
    {"flood", HasCapacity, Flood},
    {"rebalance storm", [](Group c) { return HasCapacity(c) && c.habits.commit_every == kTick; },
     KeepRebalancing},
};

}  // namespace

std::span<const IncidentKind> IncidentKinds() { return kKinds; }

bool HasLastingCause(const IncidentKind& kind) {
  return !std::ranges::contains(
      std::array{LoseWhileSlow, LoseAndReset, ResetToEnd, SeekPastBacklog}, kind.play);
}

bool IsBusy(const Consumer& consumer) {
  return std::ranges::all_of(consumer.streams,
                             [](auto* stream) { return stream->traffic.rate >= 1; });
}

}  // namespace lagwatch::days
