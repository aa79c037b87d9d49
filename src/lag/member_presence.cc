#include "lag/member_presence.h"

#include <algorithm>

#include "lag/member_changes.h"

namespace lagwatch::lag {
namespace {

// After this many polls without members, the last commit and the last rebalance have been seen.
constexpr std::uint8_t kPollsToSettle = 3;
// A group that stays for this many polls is not one that comes and goes between two.
constexpr std::uint8_t kPollsOfAStay = 6;

}  // namespace

void MemberPresence::Note(Instant now, const std::shared_ptr<const Membership>& membership,
                          GroupState state, Maybe<std::int64_t> rebalances) {
  const bool empty = membership ? membership->members.empty() : state == GroupState::kEmpty;
  const bool was_empty = empty_;
  always_rebalancing_ = AwaitsAssignment(state) && (always_rebalancing_ || !last_poll_);
  // A group that commits without joining is always empty, so for it that does not mean stopped.
  const bool away = empty && was_empty && SeenWithMembers();
  worked_ = away ? Duration(0) : now - last_poll_.Or(now);
  if (was_empty && !empty) joined_ = now;
  if (empty != was_empty) same_polls_ = 0;
  same_polls_ = std::min<std::uint8_t>(same_polls_ + 1, kPollsOfAStay);
  if (!empty && (membership || lagwatch::HasMembers(state)))
    longest_stay_ = std::max(longest_stay_, same_polls_);

  empty_ = empty;
  last_poll_ = now;
  rebalanced_ = rebalances_ && rebalances > rebalances_;
  rebalances_ = rebalances;
  membership_before_ = membership != membership_ ? membership_ : nullptr;
  membership_ = membership;
}

std::optional<Duration> MemberPresence::SinceJoin(Instant now) const {
  if (empty_ || !joined_) return std::nullopt;
  return now - *joined_;
}

bool MemberPresence::WasAway() const {
  return empty_ && same_polls_ >= kPollsToSettle && !rebalanced_ && longest_stay_ == kPollsOfAStay;
}

double MemberPresence::ShareThatLeft() const {
  // Members that joined and left again between two polls show only in the count of rebalances.
  if (empty_ && same_polls_ > kPollsToSettle && rebalanced_) return 1;
  if (!membership_before_ || !membership_ || membership_before_->members.empty()) return 0;
  if (!membership_before_->assigns_partitions) return 0;
  return Compare(*membership_before_, *membership_).left_count /
         static_cast<double>(membership_before_->members.size());
}

}  // namespace lagwatch::lag
