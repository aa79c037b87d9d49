#include "scaling.h"

#include <algorithm>

#include "autoscaler.h"
#include "consumer.h"
#include "downtime.h"
#include "stream.h"
#include "watcher.h"
#include "world.h"

namespace lagwatch::days {
namespace {

constexpr Time kStep = 4h;

Habits ScaledHabits(Dice& dice, int partitions) {
  const Capacity capacity{
      .utilisation = dice.Real(0.4, 0.8),
      .order = dice.OneOf({Order::kEqually, Order::kByBacklog, Order::kByFetch}),
      .fetch = dice.Scale(1s, 5s)};
  return {.members = dice.Whole(2, partitions / 3),
          .capacity = capacity,
          .commit_every = dice.OneOf({5s, 5s, 10s, 30s}),
          .rebalance_pause = dice.OneOf({0s, 10s, 20s})};
}

// Up to what leaves the busiest partition at 70% of a member. One step in eight has no writes.
double NextLevel(Dice& dice, const Consumer& consumer) {
  const int partitions = static_cast<int>(consumer.cursors.size());
  const double top = 0.7 * consumer.MemberSpeed() / std::ranges::max(consumer.Loads(partitions));
  return dice.Chance(0.125) ? 0 : dice.Scale(top / 8, top);
}

// The fewest members that would keep up if there were no noise.
int FewestMembers(const Consumer& consumer) {
  const double surge = consumer.streams.front()->surge;
  if (surge == 0) return 0;
  int members = 1;
  while (std::cmp_less(members, consumer.cursors.size()) &&
         surge * std::ranges::max(consumer.Loads(members)) > consumer.MemberSpeed())
    ++members;
  return members;
}

double LongestWait(const Consumer& consumer) {
  double longest = 0;
  for (const Cursor& cursor : consumer.cursors)
    longest = std::max(longest, cursor.Log().Wait(cursor.furthest));
  return longest;
}

}  // namespace

void PlayScaling(std::uint64_t seed, std::ostream& out) {
  const bool steps = seed % 2 == 1;
  World world({.length = 2 * kDay, .between_outages = kNever}, seed);
  Dice& dice = world.dice;
  world.SetClock(-kTick);
  Traffic traffic{.partitions = dice.OneOf({6, 12, 12, 24, 48}),
                  .rate = dice.Scale(2, 500),
                  .daily_swing = steps ? 0 : dice.Real(0.5, 0.8)};
  Roughen(traffic, dice);
  Stream stream(world, "orders", traffic);
  Consumer consumer(world, "billing", {&stream}, ScaledHabits(dice, traffic.partitions));
  consumer.Act();
  Autoscaler autoscaler(world, consumer.habits.members);
  const Downtime downtime(world);
  Watcher watcher(world);

  Maybe<std::int32_t> served;
  for (Time now = 0s; now < world.plan.length; now += kTick) {
    world.SetClock(now);
    if (steps && now % kStep == 0s && now > 0s) stream.surge = NextLevel(dice, consumer);
    const bool runs = !Within(downtime.lagwatch, now);
    watcher.SetRunning(runs);
    if (!runs) served = std::nullopt;
    autoscaler.Act(served);
    consumer.Resize(autoscaler.Running());
    consumer.Act();
    stream.Produce(kTick);
    if (watcher.Poll(true)) served = world.kafka.Reported(consumer.name).consumers_needed;
    if (now % 1min != 0s) continue;
    out << R"({"step":)" << (steps ? now / kStep : 0) << R"(,"replicas":)" << autoscaler.Replicas()
        << R"(,"fewest":)" << FewestMembers(consumer) << R"(,"wait":)" << LongestWait(consumer)
        << "}\n";
  }
}

}  // namespace lagwatch::days
