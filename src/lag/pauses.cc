#include "lag/pauses.h"

#include <algorithm>
#include <chrono>
#include <vector>

namespace lagwatch::lag {
namespace {

// A job may rest at night or at weekends, and then for much the same time.
constexpr Duration kShortestNight = std::chrono::hours(8);

bool AreWithin(double factor, Duration a, Duration b, Duration error = {}) {
  return Seconds(std::max(a, b) - error) <= factor * Seconds(std::min(a, b));
}

// The median, so that a job's missed runs do not lengthen the pause that it is allowed.
Duration UsualOf(const RecentWaits& lengths) {
  const std::vector<Duration> sorted = lengths.Sorted();
  const std::size_t count = sorted.size();
  Duration usual = sorted[count / 2];
  for (std::size_t i = 1; i < count; ++i) {
    if (sorted[i - 1] >= kShortestNight && AreWithin(1.1, sorted[i - 1], sorted[i]))
      usual = std::max(usual, sorted[i]);
  }
  return usual;
}

}  // namespace

void Pauses::Note(const Pause& pause) {
  const bool habit = usual_ > Duration(0) || (lengths_.Count() > 0 && ShowsHabit(pause));
  if (!habit) lengths_ = {};
  lengths_.Note(pause.length);
  if (habit) usual_ = UsualOf(lengths_);
  last_ended_ = pause.ended;
}

// Either the group spends most of its time in pauses of like length, or it pauses by the clock.
bool Pauses::ShowsHabit(const Pause& pause) {
  const Duration longest_run = pause.of_service ? pause.length / 4 : pause.length;
  const bool alike =
      AreWithin(1.5, pause.length, Latest(), pause.error) && pause.run_before <= longest_run;
  alike_in_a_row_ = alike ? alike_in_a_row_ + 1 : 0;

  const Duration period = pause.ended - last_ended_;
  const bool same_length = AreWithin(1.2, pause.length, Latest(), pause.error);
  const bool by_the_clock =
      same_length && last_period_ && AreWithin(1.05, period, *last_period_, pause.error);
  last_period_ = same_length ? std::optional(period) : std::nullopt;
  return by_the_clock || alike_in_a_row_ >= (pause.of_service ? 2 : 1);
}

}  // namespace lagwatch::lag
