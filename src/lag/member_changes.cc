#include "lag/member_changes.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lagwatch::lag {
namespace {

struct Ownership {
  std::pair<std::string_view, PartitionId> partition;
  std::string_view owner;
};

std::vector<Ownership> Owners(const Membership& membership) {
  std::vector<Ownership> owners;
  for (const Member& member : membership.members) {
    for (const Assignment& assignment : member.assignments) {
      for (const PartitionId id : assignment.partitions)
        owners.push_back({{assignment.topic, id}, member.Identity()});
    }
  }
  std::ranges::sort(owners, {}, &Ownership::partition);
  return owners;
}

// How many of `these` are not among `those`; the first few of them go in `names`.
std::int32_t Missing(const Membership& these, const Membership& those,
                     std::vector<std::string>& names) {
  std::int32_t count = 0;
  for (const Member& member : these.members) {
    if (std::ranges::binary_search(those.members, member.Identity(), {}, &Member::Identity))
      continue;
    if (names.size() < Rebalance::kMaxNames) names.emplace_back(member.Identity());
    ++count;
  }
  return count;
}

}  // namespace

Rebalance Compare(const Membership& before, const Membership& after) {
  Rebalance change;
  change.joined_count = Missing(after, before, change.joined);
  change.left_count = Missing(before, after, change.left);
  if (after.shares_partitions) return change;  // They have no owner to pass from.
  const std::vector<Ownership> old_owners = Owners(before);
  for (const Ownership& now : Owners(after)) {
    const auto old = std::ranges::lower_bound(old_owners, now.partition, {}, &Ownership::partition);
    if (old != old_owners.end() && old->partition == now.partition && old->owner != now.owner)
      ++change.partitions_moved;
  }
  return change;
}

bool SameMembers(const Membership& a, const Membership& b) {
  return std::ranges::equal(a.members, b.members, {}, &Member::Identity, &Member::Identity);
}

bool SameShares(const Membership& a, const Membership& b) {
  return std::ranges::equal(a.members, b.members, [](const Member& x, const Member& y) {
    return x.Identity() == y.Identity() && x.assignments == y.assignments;
  });
}

}  // namespace lagwatch::lag
