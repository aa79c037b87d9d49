#pragma once

#include <cstdint>
#include <optional>

#include "lag/recent_waits.h"
#include "model/units.h"

namespace lagwatch::lag {

// Tells a job's habit of pausing from a service's outages. A pause is a long wait of backlog that
// ends with a commit, so each by itself could be either. For the calculator's thread.
class Pauses {
 public:
  struct Pause {
    Instant ended;
    Duration length{};
    Duration run_before{};    // How long the group had run since the last one.
    Duration error{};         // Of these times.
    bool of_service = false;  // The group has been seen to run for longer than a job does.
  };

  void Note(const Pause& pause);

  [[nodiscard]] Duration Usual() const { return usual_; }  // Zero until they are a habit.
  [[nodiscard]] Duration Latest() const { return lengths_.Latest(); }
  [[nodiscard]] Instant LastEnded() const { return last_ended_; }

 private:
  bool ShowsHabit(const Pause& pause);

  RecentWaits lengths_;  // Until they are a habit, only the latest.
  Duration usual_{};
  Instant last_ended_;
  std::optional<Duration> last_period_;  // From the end of one pause to the end of the next.
  std::int32_t alike_in_a_row_ = 0;
};

}  // namespace lagwatch::lag
