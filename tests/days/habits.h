#pragma once

#include <cstdint>
#include <optional>

#include "world.h"

namespace lagwatch::days {

enum class Schedule : std::uint8_t {
  kAlways,
  kNaps,      // Works for kAwake, then sleeps for kNap.
  kTurns,     // Starts once a period, drains its backlog and leaves.
  kOnDemand,  // Scaled to zero until records wait.
};

inline constexpr Time kAwake = 100s;
inline constexpr Time kNap = 170s;

// What happens to a healthy group every few hours.
enum class Routine : std::uint8_t {
  kNone,
  kDeployment,   // Its members are replaced one by one.
  kAutoscaling,  // Their number changes, every few minutes.
  kGrowth,       // Its topic gets a partition, which it notices within 5 minutes.
  kRewind,       // An operator sets it back by some minutes.
};

// How a member that cannot keep up shares its time among its partitions.
enum class Order : std::uint8_t {
  kEqually,
  kByBacklog,
  kByFetch,  // All that one fetch brought of a partition, and then the next, as Java clients do.
};

// Members that each read so many records a second, of whichever partitions. Each has its own speed
// and its own time to commit.
struct Capacity {
  double utilisation = 0;  // Of the busiest, at the top of the day.
  Order order = Order::kEqually;
  Time fetch{};  // How long a healthy member takes over one fetch of one partition.
};

// How a group behaves while nothing is wrong.
struct Habits {
  int members = 1;                   // Zero for clients that commit without joining.
  double speed = 0;                  // The records a second that it can read from each partition.
  std::optional<Capacity> capacity;  // In place of `speed`.
  Time commit_every = 5s;
  Time rebalance_pause{};  // Beyond the usual few seconds.
  Schedule schedule = Schedule::kAlways;
  Time period{};  // Of turns, each of which may start up to `jitter` late.
  Time jitter{};
  bool stays_in_naps = false;
  Routine routine = Routine::kNone;

  std::int64_t commits_short_by = 0;
  // As librdkafka does: never past markers or aborted records, and not before a first record.
  bool commits_only_records = false;
  bool splits_topics = false;  // Each of its two topics has members of its own.
  bool purges = false;         // It deletes what it has read of its last topic, as Streams does.

  Time born = -kNever;  // A group that is born before Prometheus starts has commits already.
  Time starts_behind{};
  Time retires = kNever;
  Time deleted = kNever;
};

}  // namespace lagwatch::days
