#pragma once

#include <string>
#include <vector>

#include "config/settings.h"

namespace lagwatch::app {

// The settings for a command that looks at the whole of a cluster, or at `groups` if there are any,
// and leaves nothing running.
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
