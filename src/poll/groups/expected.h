#pragma once

#include <span>
#include <string>
#include <vector>

#include "config/settings.h"
#include "model/sample.h"

namespace lagwatch::poll {

// One name for each [[group]] table with `expected` that none of `groups` matches: the name that
// its pattern spells, or else the pattern itself. `groups` are all that this shard has, by name.
// Any thread may call it.
std::vector<std::string> UnmetExpectations(const config::Cluster& settings,
                                           std::span<const GroupSample> groups,
                                           PartitionId offsets_partitions);

}  // namespace lagwatch::poll
