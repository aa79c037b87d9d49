#include "workloads.h"

#include <algorithm>

namespace lagwatch::days {
namespace {

constexpr double kLeastSpeed = 5;

// A service that can read 3 to 10 times as fast as records come.
Design Service(World& world, double least_rate, double most_rate) {
  Dice& dice = world.dice;
  const Traffic traffic{.partitions = dice.OneOf({1, 2, 3, 3, 4, 6, 12}),
                        .rate = dice.Scale(least_rate, most_rate)};
  return {.topics = {traffic},
          .habits = {.members = dice.Whole(1, 4),
                     .speed = std::max(kLeastSpeed, traffic.rate * dice.Real(3, 10)),
                     .commit_every = dice.OneOf({5s, 5s, 5s, 10s, 30s}),
                     .commits_only_records = dice.Chance(0.3)}};
}

Design Steady(World& world) { return Service(world, 0.1, 100); }
Design Sparse(World& world) { return Service(world, 1 / Seconds(3h), 1 / Seconds(2min)); }

Design Idle(World& world) { return Service(world, 1 / Seconds(20 * kDay), 1 / Seconds(2 * kDay)); }

Design Heavy(World& world) {
  Design design = Service(world, 25, 1000);
  if (world.dice.Chance(0.25)) design.expected = true;
  return design;
}

Design Bursty(World& world) {
  Design design = Service(world, 0.001, 5);
  design.habits.speed *= world.dice.Scale(4, 100);
  design.topics[0].largest_burst = design.habits.speed * Seconds(8min);
  design.topics[0].between_bursts = world.dice.Scale(15min, 2h);
  return design;
}

Design WithTransactions(World& world, Design design, Time longest) {
  design.habits.commits_only_records = world.dice.Chance(0.5);
  design.topics[0].longest_transaction = longest;
  // With Describe alone, aborted records behind a commit cannot be told from a backlog.
  if (world.plan.may_read || !design.habits.commits_only_records)
    design.topics[0].aborted_share = 0.1;
  return design;
}

Design Transactional(World& world) { return WithTransactions(world, Service(world, 1, 300), 20s); }
Design SparseTransactions(World& world) { return WithTransactions(world, Sparse(world), 20s); }
Design LongTransactions(World& world) {
  return WithTransactions(world, Service(world, 1, 100), 10min - kTick);
}

template <Routine kRoutine>
Design WithRoutine(World& world) {
  Design design = Service(world, 1, 300);
  design.habits.routine = kRoutine;
  if (kRoutine == Routine::kDeployment) design.habits.members = world.dice.Whole(2, 8);
  if (kRoutine == Routine::kGrowth) design.topics[0].partitions = 2;
  return design;
}

Design ScaledToZero(World& world) {
  Design design = world.dice.Chance(0.5) ? Bursty(world) : Sparse(world);
  if (design.topics[0].largest_burst > 0) design.topics[0].rate = 0;
  design.habits.schedule = Schedule::kOnDemand;
  design.habits.commit_every = 5s;
  return design;
}

Design Sink(World& world) {
  Design design = Service(world, 0.5, 500);
  design.habits.commit_every = world.dice.OneOf<Time>({1min, 2min, 3min, 5min, 10min});
  design.habits.jitter = design.habits.commit_every / 20;
  return design;
}

Design Memberless(World& world) {
  Design design = Sink(world);
  design.habits.members = 0;
  design.topics[0].partitions = world.dice.Whole(2, 6);
  return design;
}

Design Napping(World& world) {
  Design design = Service(world, 0.5, 100);
  design.habits.schedule = Schedule::kNaps;
  design.habits.speed *= 2;
  design.habits.commit_every = 5s;
  design.habits.stays_in_naps = world.dice.Chance(0.3);
  return design;
}

Design Job(World& world, Time period, Time shortest_run, Time longest_run) {
  Design design = Service(world, 0.2, 100);
  Habits& habits = design.habits;
  habits.schedule = Schedule::kTurns;
  habits.period = period;
  habits.jitter = world.dice.Chance(0.3) ? 0s : std::min<Time>(period / 20, 30min);
  habits.speed = design.topics[0].rate *
                 (1 + (Seconds(period) / Seconds(world.dice.Scale(shortest_run, longest_run))));
  return design;
}

Design QuarterHourly(World& world) { return Job(world, 15min, 20s, 3min); }
Design Hourly(World& world) { return Job(world, 1h, 30s, 10min); }
Design Nightly(World& world) { return Job(world, kDay, 3min, 1h); }

Design NightlyWithSetting(World& world) {
  Design design = Nightly(world);
  design.stall_after = 26h;
  return design;
}

Design Streams(World& world) {
  Design design = Service(world, 1, 500);
  design.topics.push_back(design.topics[0]);
  design.topics[1].retention = kNever;
  design.habits.commit_every = world.dice.OneOf({5s, 30s});
  design.habits.purges = true;
  return design;
}

Design TwoTopics(World& world) {
  Design design = Service(world, 1, 100);
  design.topics.push_back({.partitions = world.dice.Whole(1, 4),
                           .rate = design.topics[0].rate * world.dice.Scale(0.05, 1)});
  design.habits.members = world.dice.OneOf({2, 4});
  design.habits.splits_topics = true;
  return design;
}

Design MovedOn(World& world) {
  Design design = Service(world, 1, 100);
  design.left_a_topic = world.dice.Between(2 * kDay, 6 * kDay);
  return design;
}

// Half of these topics lie idle for long enough that retention empties them.
Design Tolerated(World& world, std::int64_t short_by) {
  Design design = Bursty(world);
  design.topics[0].rate = 0;
  if (world.dice.Chance(0.5)) {
    design.topics[0].between_bursts = 90min;
    design.topics[0].retention = 1h;
  }
  design.lag_tolerance = design.habits.commits_short_by = short_by;
  return design;
}

Design OneShort(World& world) { return Tolerated(world, 1); }

Design Standby(World& world) {
  Design design = Tolerated(world, 50);
  design.habits.members = 0;
  design.habits.commit_every = 1min;
  return design;
}

template <bool kBySize>
Design ShortRetention(World& world) {
  Design design = Service(world, 2, 500);
  design.topics[0].retention = world.dice.Between(60min, 80min);
  design.topics[0].by_size = kBySize;
  design.habits.commit_every = 5s;
  return design;
}

Design NewService(World& world) {
  Design design = Service(world, 1, 300);
  design.habits.born = world.dice.Between(0s, world.plan.length - 2h);
  return design;
}

Design ThrowAway(World& world) {
  Dice& dice = world.dice;
  Habits habits{.speed = dice.Scale(50, 5000), .born = dice.Between(0s, world.plan.length - 1h)};
  if (dice.Chance(0.4)) habits.starts_behind = dice.Scale(1min, 3h);
  habits.retires = habits.born + dice.Between(10s, 5min);
  if (dice.Chance(0.5)) habits.deleted = habits.retires + dice.Scale(5s, 1h);
  return {.habits = habits};
}

Design Abandoned(World& world) {
  constexpr Time kOffsetsRetention = 7 * kDay;
  const Time age = world.dice.Between(36h, kOffsetsRetention - 2h);
  return {.habits = {.members = world.dice.OneOf({0, 1, 1}),
                     .starts_behind = age,
                     .retires = -age,
                     .deleted = kOffsetsRetention - age}};
}

Design Sized(World& world) {
  Dice& dice = world.dice;
  const Traffic traffic{.partitions = dice.OneOf({3, 4, 6, 6, 8, 12, 12, 24}),
                        .rate = dice.Scale(2, 500)};
  const Capacity capacity{
      .utilisation = dice.Real(0.3, 0.75),
      .order = dice.OneOf({Order::kEqually, Order::kByBacklog, Order::kByFetch}),
      .fetch = dice.Scale(1s, 10s)};
  Design design{.topics = {traffic},
                .habits = {.members = dice.Whole(1, std::min(8, traffic.partitions)),
                           .capacity = capacity,
                           .commit_every = dice.OneOf({5s, 5s, 5s, 10s, 30s, 60s})}};
  if (dice.Chance(0.3)) design.behind_after = dice.Between(2min, 5min);
  return design;
}

Design SizedOnTwoTopics(World& world) {
  Design design = Sized(world);
  design.topics.push_back({.partitions = design.topics[0].partitions,
                           .rate = design.topics[0].rate * world.dice.Scale(0.1, 1)});
  return design;
}

Design SizedAndDeployed(World& world) {
  Design design = Sized(world);
  design.habits.routine = Routine::kDeployment;
  return design;
}

constexpr Workload kWorkloadsWithCapacity[] = {
    {"sized", 18, 8, Sized},
    {"sized-two-topics", 4, 2, SizedOnTwoTopics},
    {"sized-deployed", 4, 2, SizedAndDeployed},
};

constexpr Workload kWorkloads[] = {
    {"steady", 5, 2, Steady},
    {"heavy", 6, 4, Heavy},
    {"bursty", 4, 1, Bursty},
    {"sparse", 3, 1, Sparse},
    {"idle", 1, 1, Idle, Role::kSpared},
    {"transactional", 2, 1, Transactional},
    {"sparse-transactions", 2, 1, SparseTransactions},
    {"long-transactions", 2, 1, LongTransactions},
    {"deployed", 2, 1, WithRoutine<Routine::kDeployment>},
    {"autoscaled", 2, 1, WithRoutine<Routine::kAutoscaling>},
    {"growing", 1, 1, WithRoutine<Routine::kGrowth>, Role::kSpared},
    {"rewound", 1, 1, WithRoutine<Routine::kRewind>},
    {"scaled-to-zero", 2, 1, ScaledToZero},
    {"sink", 5, 1, Sink},
    {"memberless", 5, 3, Memberless},
    {"napping", 2, 1, Napping},
    {"quarter-hourly", 2, 2, QuarterHourly},
    {"hourly", 3, 1, Hourly},
    {"nightly", 1, 2, Nightly},
    {"nightly-26h", 1, 1, NightlyWithSetting},
    {"streams", 2, 1, Streams},
    {"two-topics", 2, 1, TwoTopics},
    {"moved-on", 2, 1, MovedOn},
    {"one-short", 2, 1, OneShort},
    {"standby", 1, 1, Standby},
    {"short-retention", 4, 3, ShortRetention<false>},
    {"small-retention", 4, 3, ShortRetention<true>},
    {"new-service", 4, 1, NewService},
    {"throw-away", 8, 4, ThrowAway, Role::kForgotten},
    {"abandoned", 5, 3, Abandoned, Role::kForgotten},
};

}  // namespace

std::span<const Workload> Workloads() { return kWorkloads; }
std::span<const Workload> WorkloadsWithCapacity() { return kWorkloadsWithCapacity; }

// Retention has overtaken some abandoned groups on these, and will overtake others.
std::vector<Traffic> SharedTopics() {
  return {{.partitions = 3, .rate = 10, .retention = 6h},
          {.partitions = 2, .rate = 0.5, .retention = 3 * kDay},
          {.partitions = 2, .rate = 5, .retention = 4 * kDay, .by_size = true},
          {.partitions = 1, .rate = 0.01}};
}

}  // namespace lagwatch::days
