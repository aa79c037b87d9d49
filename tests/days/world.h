#pragma once

#include <chrono>
#include <cstdint>

#include "dice.h"
#include "simulation.h"

namespace lagwatch::days {

using namespace std::chrono_literals;

inline constexpr Time kTick = 5s;
inline constexpr Time kDay = 24h;
inline constexpr Time kNever = 1000 * kDay;
// When Prometheus starts. It is a real date, because lagwatch does not believe stamps from 1970.
inline constexpr WallTime kFirstScrape = std::chrono::sys_days(std::chrono::year(2026) / 3 / 1);

struct Span {
  Time from;
  Time to;
};

// The size of a run, and how eventful it is.
struct Plan {
  Time length = 2 * kDay;
  bool small = false;            // Few groups of each workload.
  bool may_read = true;          // Without it, Describe is lagwatch's only right.
  bool moves = false;            // lagwatch has a new address after each restart, as a pod does.
  Time between_incidents = 12h;  // These three are means.
  Time between_restarts = 6h;
  Time between_outages = kDay;
  Time longest_incident = 3h;
  // To judge diagnoses: partitions are uneven, rates wander, and there are overloaded groups too.
  bool for_diagnosis = false;
};

// What all parts of a run share.
struct World {
  World(const Plan& chosen, std::uint64_t seed) : plan(chosen), dice(seed) {}

  void SetClock(Time time, Duration extra = {}) {
    now = time;
    kafka.now = {.steady = Instant(30 * kDay) + time + extra, .wall = kFirstScrape + time + extra};
  }

  Plan plan;
  Dice dice;
  lag::Simulation kafka;
  Time now{};
  bool watched = false;  // lagwatch runs, and Kafka answers.
  Time time_watched{};
};

}  // namespace lagwatch::days
