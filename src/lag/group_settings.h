#pragma once

#include <algorithm>
#include <chrono>
#include <memory>
#include <optional>
#include <string_view>

#include "config/settings.h"

namespace lagwatch::lag {

// What applies to one group: the cluster's thresholds, changed by each [[group]] table that
// matches.
struct GroupSettings {
  config::Thresholds thresholds;
  OffsetCount lag_tolerance = 0;
  bool expected = false;
  std::optional<config::Pattern> ignored_topics;
  std::optional<config::Pattern> partial_topics;
  std::shared_ptr<const Labels> labels;  // Null without any.

  // How long lagwatch watches backlog that was there before it started, until it judges the group
  // by that backlog's age. Most other short periods are multiples of this.
  [[nodiscard]] Duration WarmUp() const {
    return std::min<Duration>(thresholds.stall_after, std::chrono::minutes(2));
  }
  // A group that has run for less may be someone's experiment.
  [[nodiscard]] Duration Trial() const { return 5 * WarmUp(); }
};

// Gives each group its settings. All the groups that no table matches share one object. It never
// changes, so any thread may call it.
class GroupSettingsSource {
 public:
  // `cluster` must outlive it.
  explicit GroupSettingsSource(const config::Cluster& cluster);

  [[nodiscard]] std::shared_ptr<const GroupSettings> For(std::string_view group) const;

 private:
  const config::Cluster& cluster_;
  std::shared_ptr<const GroupSettings> plain_;
};

}  // namespace lagwatch::lag
