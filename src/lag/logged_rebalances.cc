#include "lag/logged_rebalances.h"

#include <algorithm>

#include "lag/member_changes.h"

namespace lagwatch::lag {
namespace {

bool HasStaticMember(const Membership& membership) {
  return std::ranges::any_of(membership.members,
                             [](const Member& member) { return !member.instance_id.empty(); });
}

}  // namespace

std::int32_t LoggedRebalances::Take(const EpochEvent& event, const Membership* polled) {
  if (!event.epoch) {
    removed_kind_ = event.kind;
    return 0;
  }
  const std::int32_t rise = Rise(event, polled);
  epoch_ = event.epoch;
  removed_kind_.reset();
  members_ = event.membership;
  return rise;
}

void LoggedRebalances::NoteSample(const GroupSample& group, Instant now) {
  // What the log says next may come after rebalances that the polls have counted.
  if (!group.followed) *this = {};
  followed_from_ = followed_from_.Or(now);
  followed_to_ = now;
  if (!group.membership) return;
  if (!group.membership->members.empty()) seen_members_ = true;
  if (!seen_members_ && empty_samples_ <= kSkew) ++empty_samples_;
}

std::int32_t LoggedRebalances::Rise(const EpochEvent& event, const Membership* polled) const {
  if (*event.epoch == 0) return 0;  // The group has only been created.
  if (removed_kind_) {
    if (!MayBeConversion(event)) return 1;
    return epoch_ ? std::max(0, *event.epoch - *epoch_) : 0;
  }
  // Generations that never completed leave no record, only a gap. A lower one is a fresh start.
  if (epoch_) return event.epoch >= epoch_ ? *event.epoch - *epoch_ : 1;
  return MayBeStaticReturn(event, polled) ? 0 : 1;
}

// A group that changes protocol with members in it carries its number over. Any other restarts.
bool LoggedRebalances::MayBeConversion(const EpochEvent& event) const {
  if (removed_kind_ == event.kind) return false;
  if (members_) return !members_->members.empty();
  // With no record since the log was followed, the group is still as the polls found it then.
  if (!epoch_) return empty_samples_ <= kSkew;
  return epoch_ != 0 && event.epoch >= epoch_;
}

// A static member's return is the only record that keeps the generation. It also keeps the group's
// state, which must then be older than the stretch of log that had no record of the group.
bool LoggedRebalances::MayBeStaticReturn(const EpochEvent& event, const Membership* polled) const {
  if (event.kind != EpochEvent::Kind::kClassic) return false;
  if (!event.membership) return polled != nullptr && HasStaticMember(*polled);
  if (!HasStaticMember(*event.membership)) return false;
  if (polled != nullptr && !SameShares(*event.membership, *polled)) return false;
  return !event.state_changed || !followed_from_ ||
         *event.state_changed <= event.written - (followed_to_ - *followed_from_);
}

}  // namespace lagwatch::lag
