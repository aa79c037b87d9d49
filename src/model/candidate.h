#pragma once

#include "model/group.h"
#include "model/sample.h"

namespace lagwatch {

// A group that will be in the sample if there is room.
struct Candidate {
  GroupSample group;
  const Commits* last_commits = nullptr;  // Sizes it, also in a poll that could not read them.
  bool preferred = false;                 // It has members, or the user named it.
};

}  // namespace lagwatch
