#include "coordinator.h"

#include <memory>
#include <utility>

namespace lagwatch::days {

Coordinator::Coordinator(World& world, std::string group, bool has_members)
    : world_(world), name_(std::move(group)), has_members_(has_members) {}

lag::SimulatedGroup& Coordinator::Group() {
  const auto [entry, is_new] = world_.kafka.groups.try_emplace(name_);
  if (is_new && !has_members_) entry->second.protocol = kNoProtocol;
  return entry->second;
}

void Coordinator::Commit(const std::string& topic, PartitionId partition, std::int64_t offset) {
  Group().commits[topic][partition] = offset;
}

void Coordinator::BeginRebalance(std::vector<Member> members) {
  for (Member& member : members) member.assignments.clear();
  Membership& membership = Group().membership.emplace(GroupState::kRebalancing, std::move(members));
  Sort(membership);
}

void Coordinator::Settle(std::vector<Member> members) {
  const GroupState state = members.empty() ? GroupState::kEmpty : GroupState::kStable;
  Membership& membership = Group().membership.emplace(state, std::move(members));
  Sort(membership);
  const WallTime now = world_.kafka.now.wall;
  world_.kafka.events.push_back({.group = name_,
                                 .epoch = ++generation_,
                                 .written = now,
                                 .membership = std::make_shared<const Membership>(membership),
                                 .state_changed = now});
}

void Coordinator::Delete() {
  world_.kafka.groups.erase(name_);
  world_.kafka.events.push_back({.group = name_, .written = world_.kafka.now.wall});
  generation_ = 0;
}

}  // namespace lagwatch::days
