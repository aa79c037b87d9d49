// The start of most stories about a group's status.
#pragma once

#include <gtest/gtest.h>

#include "simulation.h"

namespace lagwatch::lag {

using enum Status;

inline constexpr Duration kStallAfter = 2min;
inline constexpr Duration kInTime = kStallAfter + 20s;

inline config::Pattern Matching(std::string_view expression) {
  return *config::Pattern::Compile(expression);
}

// A group with one member that has kept up for five minutes.
class RunningGroup : public testing::Test, public Simulation {
 protected:
  using Simulation::Run;

  RunningGroup() {
    SetMembers({Owning("a", {0})});
    Run(5min, keep_up);
  }

  // A new lagwatch takes over, and `statuses` holds only what it says.
  void Restart() {
    std::destroy_at(&calculator);
    std::construct_at(&calculator);
    statuses.clear();
  }

  // The statuses of the next polls, without repeats.
  std::vector<Status> Changes(Duration duration, const Step& each_second) {
    std::vector<Status> changes;
    for (const Instant end = now.steady + duration; now.steady < end;) {
      Poll(1, each_second);
      if (changes.empty() || changes.back() != Reported().status)
        changes.push_back(Reported().status);
    }
    return changes;
  }

  Log& log = Partition();
  const Step write = [this] { log.Write(10); };
  const Step keep_up = [this] { log.Write(10), Commit() = log.end; };
};

}  // namespace lagwatch::lag
