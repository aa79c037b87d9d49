#include "history/rebalance_members.h"

#include <algorithm>
#include <utility>

#include "model/report_queries.h"
#include "model/sorted.h"

namespace lagwatch::history {
namespace {

const Member* FindMember(const Membership* membership, const std::string& identity) {
  if (membership == nullptr) return nullptr;
  return FindSorted(membership->members, identity, &Member::Identity);
}

}  // namespace

void RebalanceMembers::Append(const Report& report) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(groups_,
                [&](const auto& group) { return FindGroup(report, group.first) == nullptr; });
  for (const GroupReport& group : report.groups) {
    if (MemberCount(group) > 0 || group.recent_rebalances) Update(group, groups_[group.name]);
  }
}

void RebalanceMembers::Update(const GroupReport& report, Group& group) {
  if (report.recent_rebalances && report.recent_rebalances != group.rebalances) {
    ByIdentity members;
    const auto remember = [&](const std::string& identity) {
      const Member* member = FindMember(report.membership.get(), identity);
      if (member == nullptr) member = FindMember(group.settled.get(), identity);
      if (member == nullptr && group.members && group.members->contains(identity))
        member = &group.members->at(identity);
      if (member == nullptr) return;
      members[identity] = {member->id, member->instance_id, member->client_id, member->host};
    };
    for (const Rebalance& rebalance : *report.recent_rebalances) {
      std::ranges::for_each(rebalance.joined, remember);
      std::ranges::for_each(rebalance.left, remember);
    }
    group.members = std::make_shared<const ByIdentity>(std::move(members));
    group.rebalances = report.recent_rebalances;
  }
  if (report.membership && (!group.settled || !AwaitsAssignment(report.membership->state)))
    group.settled = report.membership;
}

std::shared_ptr<const RebalanceMembers::ByIdentity> RebalanceMembers::Of(
    const InternedString& group) const {
  const std::scoped_lock lock(mutex_);
  const auto found = groups_.find(group);
  if (found != groups_.end() && found->second.members) return found->second.members;
  return std::make_shared<const ByIdentity>();
}

}  // namespace lagwatch::history
