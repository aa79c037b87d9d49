#pragma once

#include <cstdint>

#include "lag/recent_waits.h"
#include "model/units.h"

namespace lagwatch::lag {

// How long a group habitually lets backlog wait before it commits. Long waits are left to Pauses.
// For the calculator's thread.
class CommitInterval {
 public:
  // Call for each poll in which a commit moved, with how long its backlog had waited.
  void Note(Duration wait, Duration longest_that_counts);
  [[nodiscard]] bool Known() const { return commits_ >= 2; }
  // The longest recent wait that is not a one-off. Zero until Known.
  [[nodiscard]] Duration Usual() const { return usual_; }

 private:
  RecentWaits waits_;
  Duration usual_{};
  std::uint8_t commits_ = 0;  // Counted only up to three.
};

}  // namespace lagwatch::lag
