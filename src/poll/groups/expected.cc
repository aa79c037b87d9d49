#include "poll/groups/expected.h"

#include <algorithm>
#include <ranges>

#include "poll/shard.h"

namespace lagwatch::poll {
namespace {

// The last table that says so, or says otherwise, decides.
bool IsExpected(const config::Cluster& settings, const std::string& name) {
  for (const config::GroupRule& rule : std::views::reverse(settings.group_rules)) {
    if (rule.expected && rule.match.Matches(name)) return *rule.expected;
  }
  return false;
}

}  // namespace

std::vector<std::string> UnmetExpectations(const config::Cluster& settings,
                                           std::span<const GroupSample> groups,
                                           PartitionId offsets_partitions) {
  std::vector<std::string> unmet;
  for (const config::GroupRule& rule : settings.group_rules) {
    if (rule.expected != true) continue;
    const auto matches = [&](const GroupSample& group) { return rule.match.Matches(group.name); };
    if (const auto name = rule.match.Literal()) {
      const bool watched = WatchesGroup(settings.scope, *name, offsets_partitions);
      if (std::ranges::binary_search(groups, *name, {}, &GroupSample::name)) continue;
      if (watched && IsExpected(settings, *name) && std::ranges::none_of(groups, matches))
        unmet.push_back(*name);
    } else if (settings.scope.total_shards == 1 && std::ranges::none_of(groups, matches)) {
      // With shards, the group that matches may be another's.
      unmet.push_back(rule.match.Expression());
    }
  }
  return unmet;
}

}  // namespace lagwatch::poll
