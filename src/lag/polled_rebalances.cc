#include "lag/polled_rebalances.h"

#include <algorithm>
#include <utility>

#include "lag/member_changes.h"

namespace lagwatch::lag {
namespace {

// With these protocols a group can look unsettled without a rebalance, as when a static member
// returns.
bool UsesEpochs(const GroupSample& group) {
  return group.protocol == kConsumerProtocol || group.protocol == kStreamsProtocol ||
         group.protocol == kShareProtocol;
}

bool ShareAMemberId(const Membership& a, const Membership& b) {
  return std::ranges::any_of(a.members, [&](const Member& member) {
    const auto same = std::ranges::lower_bound(b.members, member.Identity(), {}, &Member::Identity);
    return same != b.members.end() && same->id == member.id;
  });
}

// The fewest rebalances that bring a new group to this epoch. Its first join gives epoch 1, and
// from Kafka 4.3 epoch 2.
std::int64_t SinceCreation(const GroupSample& group) {
  return std::max(*group.epoch - 1, group.membership->members.empty() ? 0 : 1);
}

}  // namespace

std::optional<std::int64_t> PolledRebalances::Take(const GroupSample& group) {
  if (group.state == GroupState::kRebalancing && !UsesEpochs(group)) seen_rebalancing_ = true;
  if (!group.membership) return std::nullopt;
  const auto count = group.epoch ? ByEpoch(group) : ByMembers(group);
  if (!count) return std::nullopt;
  members_ = group.membership;
  epoch_ = group.epoch;
  was_classic_ = !UsesEpochs(group);
  seen_rebalancing_ = false;
  return count;
}

std::optional<std::int64_t> PolledRebalances::ByEpoch(const GroupSample& group) const {
  if (!members_) return 0;
  if (!epoch_) return SinceClassic(group);
  // If the group was made anew meanwhile, there were more rebalances than this, never fewer.
  if (group.epoch >= epoch_) return *group.epoch - *epoch_;
  // No member outlives its group, so this answer is from a coordinator that is behind.
  if (ShareAMemberId(*members_, *group.membership)) return std::nullopt;
  const std::int64_t emptying = members_->members.empty() ? 0 : 1;
  return emptying + SinceCreation(group);
}

// Polls cannot see a classic group's generation, so the epoch may have begun anywhere.
std::int64_t PolledRebalances::SinceClassic(const GroupSample& group) const {
  // An empty group was either taken over, or joined once as it was and then converted.
  if (was_classic_ && members_->members.empty())
    return std::min<std::int64_t>(SinceCreation(group), 2);
  return SameMembers(*members_, *group.membership) ? 0 : 1;
}

std::optional<std::int64_t> PolledRebalances::ByMembers(const GroupSample& group) const {
  const Membership& now = *group.membership;
  if (now.state != GroupState::kStable && now.state != GroupState::kEmpty) return std::nullopt;
  if (!members_) return 0;
  if (seen_rebalancing_) return 1;
  if (members_ == group.membership) return 0;
  // An epoch is counted when it rises, and its partitions may move long after that.
  const bool same = epoch_ ? SameMembers(*members_, now) : SameShares(*members_, now);
  return same ? 0 : 1;
}

}  // namespace lagwatch::lag
