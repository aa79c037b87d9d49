#include "poll/groups/group_directory.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "model/text.h"
#include "poll/shard.h"

namespace lagwatch::poll {
namespace {

// Old brokers list no state, so what was last described counts too.
bool SeemsToHaveMembers(const WatchedGroup& group) {
  const auto& membership = group.entry->second.membership;
  if (group.listed_state != GroupState::kUnknown) return HasMembers(group.listed_state);
  return membership && !membership->members.empty();
}

void TakeListing(DiscoveredGroup& listing, const KnownTopics& topics, WatchedGroup& group) {
  if (!listing.listed_by) return;
  KnownGroup& known = group.entry->second;
  // Of two that list it, the one that no longer leads its partition has yet to hear of that.
  if (group.listed && known.coordinator == topics.OffsetsLeader(known.log_partition)) return;
  group.listed = true;
  group.listed_state = listing.state;
  known.coordinator = listing.listed_by;
  known.protocol = std::move(listing.protocol);
}

}  // namespace

GroupDirectory::Selection GroupDirectory::Select(const config::Scope& scope,
                                                 const KnownTopics& topics,
                                                 std::vector<DiscoveredGroup> discovered,
                                                 Instant now) {
  MatchScope(scope, topics.OffsetsPartitions());
  Selection selection;
  std::unordered_map<std::string_view, std::size_t> places;  // By id.
  places.reserve(groups_.size());
  const auto add = [&](KnownGroups::iterator entry) {
    places[entry->second.id] = selection.groups.size();
    selection.groups.push_back({entry});
  };
  for (auto entry = groups_.begin(); entry != groups_.end(); ++entry) add(entry);

  bool any_new = false;
  for (DiscoveredGroup& group : discovered) {
    if (const auto place = places.find(group.id); place != places.end()) {
      TakeListing(group, topics, selection.groups[place->second]);
      continue;
    }
    const InternedString name = ValidText(group.id);
    if (!WatchesGroup(scope, name, log_partitions_)) continue;
    // One with members may still push out one without. An id that is not UTF-8 has an escaped name,
    // which could be another group's own.
    const bool no_room = groups_.size() >= scope.max_groups && !HasMembers(group.state);
    if (no_room || groups_.contains(name)) {
      ++selection.dropped;
      continue;
    }
    const KnownGroup known{.id = group.id,
                           .log_partition = OffsetsPartitionOf(name, log_partitions_)};
    add(groups_.emplace(name, known).first);
    TakeListing(group, topics, selection.groups.back());
    any_new = true;
  }
  if (any_new) {
    std::ranges::sort(selection.groups, {},
                      [](const WatchedGroup& group) -> auto& { return group.entry->first; });
  }
  EnforceCap(scope.max_groups, selection);
  selection.dropped += std::erase_if(selection.groups, [&](const WatchedGroup& group) {
    const KnownGroup& known = group.entry->second;
    const bool has_woken = HasMembers(group.listed_state) && !known.backoffs->left_out_with_members;
    return now < known.backoffs->left_out_until && !has_woken;
  });
  return selection;
}

void GroupDirectory::LeaveOut(const std::string& name, Instant until) {
  const auto entry = groups_.find(name);
  if (entry == groups_.end()) return;  // It keeps its offsets outside Kafka.
  KnownGroup& known = entry->second;
  Backoffs& backoffs = known.backoffs.Change();
  backoffs.left_out_until = until;
  backoffs.left_out_with_members = known.membership && !known.membership->members.empty();
  known.commits.reset();
  known.membership.reset();
}

void GroupDirectory::MatchScope(const config::Scope& scope, PartitionId log_partitions) {
  if (scope_ == scope && log_partitions_ == log_partitions) return;
  scope_ = scope;
  log_partitions_ = log_partitions;
  std::erase_if(groups_, [&](const auto& group) {
    return !WatchesGroup(scope, group.first, log_partitions);
  });
  for (auto& [name, group] : groups_) {
    group.log_partition = OffsetsPartitionOf(name, log_partitions);
    if (group.backoffs) group.backoffs.Change().left_out_until = Instant::min();
  }
}

// The last by name go, and those without members first.
void GroupDirectory::EnforceCap(std::size_t cap, Selection& selection) {
  if (groups_.size() <= cap) return;
  for (const bool with_members : {false, true}) {
    for (WatchedGroup& group : selection.groups | std::views::reverse) {
      if (groups_.size() == cap) break;
      if (group.entry == groups_.end() || SeemsToHaveMembers(group) != with_members) continue;
      groups_.erase(group.entry);
      group.entry = groups_.end();
      ++selection.dropped;
    }
  }
  std::erase_if(selection.groups,
                [&](const WatchedGroup& group) { return group.entry == groups_.end(); });
}

}  // namespace lagwatch::poll
