// The caps on groups and series.
#pragma once

#include <vector>

#include "config/settings.h"
#include "model/candidate.h"

namespace lagwatch::poll {

// Moves into `sample` those that fit, the preferred first, and adds the rest to its dropped groups.
void KeepWithinLimits(const config::Cluster& settings, std::vector<Candidate> candidates,
                      Sample& sample);

}  // namespace lagwatch::poll
