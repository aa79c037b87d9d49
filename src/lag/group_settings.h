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

  // How long lagwatch watches backlog from before its time until it judges by the backlog's age.
  [[nodiscard]] Duration FirstLook() const {
    return std::min<Duration>(thresholds.stall_after, std::chrono::minutes(2));
  }
  // A group that has run for less may be someone's experiment.
  [[nodiscard]] Duration Trial() const { return 5 * FirstLook(); }
};

// Gives each group its settings. All the groups that no table matches share one object.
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
