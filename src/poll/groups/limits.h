// The caps on groups and series. It keeps no state, so any thread may call it.
#pragma once

#include <string>
#include <vector>

#include "config/settings.h"
#include "model/candidate.h"

namespace lagwatch::poll {

// Moves into `sample` those that fit, the preferred first, and adds the rest to its dropped groups.
// Returns the names of those.
std::vector<std::string> KeepWithinLimits(const config::Cluster& settings,
                                          std::vector<Candidate> candidates, Sample& sample);

}  // namespace lagwatch::poll
