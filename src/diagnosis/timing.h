// The lengths of time that a diagnosis goes by. They shrink with `stall-after`, as those of the
// status rules do. A plain value, for any thread.
#pragma once

#include <algorithm>
#include <chrono>
#include <optional>

#include "config/settings.h"
#include "model/units.h"

namespace lagwatch::diagnosis {

struct Timing {
  static constexpr Duration kLongestWindow = std::chrono::minutes(2);
  // A commit is dated only to the poll, so a rate over fewer polls is too rough.
  static constexpr int kFewestPollsInWindow = 8;

  Timing(const config::Thresholds& thresholds, Duration poll_interval)
      : window(std::max(std::min(thresholds.stall_after, kLongestWindow),
                        kFewestPollsInWindow * poll_interval)),
        step(std::max(poll_interval, window / 12)),
        stall_after(thresholds.stall_after),
        behind_after(thresholds.behind_after) {}

  // The longest that records should wait: five minutes, by default.
  [[nodiscard]] Duration Target() const { return behind_after.value_or(window * 5 / 2); }
  // A consumer is behind once a commit leaves older records than this, and until one leaves none
  // that are older than CaughtUpAge.
  [[nodiscard]] Duration BehindAge() const { return step * 5 / 2; }
  [[nodiscard]] Duration CaughtUpAge() const { return step * 3 / 2; }

  auto operator<=>(const Timing&) const = default;

  Duration window;  // Rates are taken over one to two of these.
  Duration step;    // How closely the time of a commit is known.
  Duration stall_after;
  std::optional<Duration> behind_after;
};

}  // namespace lagwatch::diagnosis
