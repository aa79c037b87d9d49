#pragma once

#include <string>
#include <vector>

#include "config/settings.h"

namespace lagwatch::app {

// Adapts the settings for `describe` or `doctor`, which look once and exit: no shards, and no
// following of __consumer_offsets. If there are `groups`, they replace those of the settings.
inline config::Cluster ForOneCommand(config::Cluster settings,
                                     const std::vector<std::string>& groups) {
  settings.rebalance_mode = config::RebalanceMode::kPoll;
  settings.scope.shard = 0;
  settings.scope.total_shards = 1;
  if (!groups.empty()) {
    settings.scope.group_names = groups;
    settings.scope.groups = {};
  }
  return settings;
}

}  // namespace lagwatch::app
