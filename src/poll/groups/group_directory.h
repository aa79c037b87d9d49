#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "poll/groups/discovery.h"
#include "poll/groups/known_group.h"
#include "poll/topics/topic_reader.h"

namespace lagwatch::poll {

// A known group, and what this poll's listing says of it.
struct WatchedGroup {
  KnownGroups::iterator entry;
  bool listed = false;
  GroupState listed_state = GroupState::kUnknown;
};

// Decides which groups are watched: those that are discovered, in scope and within the cap, and the
// known ones until Forget. It sends no request. For the cluster's thread.
class GroupDirectory {
 public:
  struct Selection {
    std::vector<WatchedGroup> groups;  // By name.
    std::size_t dropped = 0;           // Left out because of a limit.
  };

  Selection Select(const config::Scope& scope, const KnownTopics& topics,
                   std::vector<DiscoveredGroup> discovered, Instant now);
  // Forgets what was read of a group that there is no room for, and selects it again at `until`.
  void LeaveOut(const std::string& name, Instant until);
  void Forget(KnownGroups::iterator entry) { groups_.erase(entry); }

  KnownGroups& Groups() { return groups_; }

 private:
  void MatchScope(const config::Scope& scope, PartitionId log_partitions);
  void EnforceCap(std::size_t cap, Selection& selection);

  KnownGroups groups_;
  std::optional<config::Scope> scope_;
  PartitionId log_partitions_ = 0;
};

}  // namespace lagwatch::poll
