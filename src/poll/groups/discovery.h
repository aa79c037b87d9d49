// The two ways to learn which groups there are: ListGroups, or the names of --group. A broker that
// does not answer is missing from `listed_all`. For the cluster's thread.
#pragma once

#include <set>
#include <vector>

#include "poll/poll_context.h"

namespace lagwatch::poll {

struct DiscoveredGroup {
  InternedString id;  // Any bytes.
  // The rest is known only from a listing.
  InternedString protocol;
  Maybe<BrokerId> listed_by;
  GroupState state = GroupState::kUnknown;
};

struct Discovery {
  std::vector<DiscoveredGroup> groups;  // Two brokers may both list one that is moving.
  std::set<BrokerId> listed_all;        // The brokers that told all the groups that they have.
};

// Asks every broker for the groups that it coordinates. Blocks, within the poll's deadline.
Discovery ListedGroups(const PollContext& poll);

// Takes the names of --group, and asks nobody.
Discovery NamedGroups(const config::Scope& scope);

}  // namespace lagwatch::poll
