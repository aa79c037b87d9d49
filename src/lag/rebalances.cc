#include "lag/rebalances.h"

#include <algorithm>
#include <iterator>
#include <string_view>
#include <tuple>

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
    if (names.size() < Rebalance::kMaxNames) names.push_back(member.Identity());
    ++count;
  }
  return count;
}

bool SameShares(const Membership& a, const Membership& b) {
  return std::ranges::equal(a.members, b.members, [](const Member& x, const Member& y) {
    return x.Identity() == y.Identity() && x.assignments == y.assignments;
  });
}

bool HasStaticMember(const Membership& membership) {
  return std::ranges::any_of(membership.members,
                             [](const Member& member) { return !member.instance_id.empty(); });
}

}  // namespace

Rebalance Compare(const Membership& before, const Membership& after) {
  Rebalance change;
  change.joined_count = Missing(after, before, change.joined);
  change.left_count = Missing(before, after, change.left);
  const std::vector<Ownership> old_owners = Owners(before);
  for (const Ownership& now : Owners(after)) {
    const auto old = std::ranges::lower_bound(old_owners, now.partition, {}, &Ownership::partition);
    if (old != old_owners.end() && old->partition == now.partition && old->owner != now.owner)
      ++change.partitions_moved;
  }
  return change;
}

void RebalanceHistory::Update(const GroupSample& group, std::span<const EpochEvent* const> events,
                              RebalanceSource source, Moment now, GroupReport& report) {
  for (const EpochEvent* event : events) Follow(*event);
  if (!group.followed) {
    // What the log says next may come after rebalances that the polls have counted.
    epoch_ = std::nullopt;
    removed_kind_.reset();
    logged_.reset();
    followed_from_.reset();
  }
  followed_from_ = followed_from_.value_or(now.steady);
  followed_to_ = now.steady;
  log_counted_ = log_counted_ || group.followed;
  Watch(group, source != RebalanceSource::kNone && !log_counted_, now.wall);

  if (group.state == GroupState::kRebalancing) {
    if (!members_) members_.emplace();
    const Duration elapsed = now.steady - last_seen_rebalancing_.value_or(now.steady);
    members_->rebalancing += elapsed;
    rebalancing_for_ += elapsed;
    last_seen_rebalancing_ = now.steady;
  } else {
    last_seen_rebalancing_.reset();
    if (group.state != GroupState::kUnknown) rebalancing_for_ = {};
  }

  // A series that began above zero would hide its first rise from increase().
  if (source != RebalanceSource::kNone)
    report.rebalances = std::exchange(reported_, true) ? count_ : 0;
  report.member_counters = members_;
  report.recent_rebalances = recent_;
}

std::int32_t RebalanceHistory::Rise(const EpochEvent& event) const {
  if (*event.epoch == 0) return 0;  // The group has only been created.
  if (removed_kind_) {
    // A group that changes protocol with members in it carries its number over. Any other restarts.
    const auto& known = logged_ ? logged_ : settled_;
    const bool converted =
        removed_kind_ != event.kind &&
        ((known && !known->members.empty()) || (event.membership && event.epoch == epoch_));
    if (!converted) return 1;
    return epoch_ ? std::max(0, *event.epoch - *epoch_) : 0;
  }
  // Generations that never completed leave no record, only a gap. A lower one is a fresh start.
  if (epoch_) return event.epoch >= epoch_ ? *event.epoch - *epoch_ : 1;
  return IsStaticReturn(event) ? 0 : 1;
}

// A static member's return is the only record that keeps the generation. It also keeps the group's
// state, which must then be older than the stretch of log that had no record of the group.
bool RebalanceHistory::IsStaticReturn(const EpochEvent& event) const {
  if (!event.membership || !HasStaticMember(*event.membership)) return false;
  if (settled_ && !SameShares(*event.membership, *settled_)) return false;
  return !event.state_changed || !followed_from_ ||
         *event.state_changed <= event.written - (followed_to_ - *followed_from_);
}

void RebalanceHistory::Follow(const EpochEvent& event) {
  if (!event.epoch) {
    removed_kind_ = event.kind;
    return;
  }
  if (const std::int32_t rise = Rise(event); rise > 0) {
    count_ += rise;
    Rebalance rebalance;
    if (const auto& before = logged_ ? logged_ : settled_; event.membership) {
      rebalance = Compare(before ? *before : Membership{}, *event.membership);
    }
    rebalance.time = event.written;
    rebalance.count = rise;
    Remember(std::move(rebalance));
    awaits_details_ = !event.membership;
  }
  epoch_ = event.epoch;
  removed_kind_.reset();
  logged_ = event.membership;
}

void RebalanceHistory::Watch(const GroupSample& group, bool counts, WallTime now) {
  // The consumer protocol also passes through this state for a static member's return.
  if (group.state == GroupState::kRebalancing && group.protocol != kConsumerProtocol)
    seen_unsettled_ = true;
  if (!group.membership) return;
  const Membership& membership = *group.membership;
  if (!members_ && !membership.members.empty()) members_.emplace();
  if (membership.state != GroupState::kStable && membership.state != GroupState::kEmpty) return;

  const auto before = std::exchange(settled_, group.membership);
  const bool was_unsettled = std::exchange(seen_unsettled_, false);
  log_counted_ = group.followed;
  if (!before || (!was_unsettled && (before == settled_ || SameShares(*before, membership))))
    return;

  Rebalance change = Compare(*before, membership);
  if (members_) {
    members_->joined += change.joined_count;
    members_->left += change.left_count;
    members_->partition_moves += change.partitions_moved;
  }
  if (counts) {
    ++count_;
    change.time = now;
    Remember(std::move(change));
  } else if (std::exchange(awaits_details_, false)) {
    auto recent = *recent_;
    change.time = recent.back().time;
    change.count = recent.back().count;
    recent.back() = std::move(change);
    recent_ = std::make_shared<const std::vector<Rebalance>>(std::move(recent));
  }
}

// Published reports share the list, so it is replaced and never changed.
void RebalanceHistory::Remember(Rebalance rebalance) {
  std::vector<Rebalance> recent;
  if (recent_)
    recent.assign(recent_->begin() + (recent_->size() == kRecent ? 1 : 0), recent_->end());
  recent.push_back(std::move(rebalance));
  recent_ = std::make_shared<const std::vector<Rebalance>>(std::move(recent));
}

}  // namespace lagwatch::lag
