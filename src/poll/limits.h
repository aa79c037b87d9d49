// The caps on groups and series.
#pragma once

#include <cstddef>
#include <vector>

#include "model/sample.h"
#include "poll/round.h"

namespace lagwatch::poll {

// A group that will be in the sample if there is room.
struct Candidate {
  GroupSample group;
  const Commits* last_commits = nullptr;  // Sizes it, also in a poll that could not read them.
  bool preferred = false;                 // It has members, or the user named it.
};

// Moves into `sample` those that fit, the preferred first, and adds the rest to its dropped groups.
void KeepWithinLimits(const Round& round, std::vector<Candidate> candidates, Sample& sample);

}  // namespace lagwatch::poll
