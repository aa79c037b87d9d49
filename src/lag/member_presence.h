#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "model/group.h"
#include "model/units.h"

namespace lagwatch::lag {

// Remembers when a group had members, as far as the polls saw. For the calculator's thread.
class MemberPresence {
 public:
  // Call for each poll that read the group. `membership` is null where only its state is known.
  void Note(Instant now, const std::shared_ptr<const Membership>& membership, GroupState state,
            Maybe<std::int64_t> rebalances);

  // Also true while it is unknown whether the group has members.
  [[nodiscard]] bool HasMembers() const { return !empty_; }
  [[nodiscard]] bool SeenWithMembers() const { return longest_stay_ > 0; }
  // Since members came to the empty group. None if it is empty, or was never seen so.
  [[nodiscard]] std::optional<Duration> SinceJoin(Instant now) const;
  // How long the group could have been reading since the last poll. Zero if it usually has members,
  // and had none in either poll.
  [[nodiscard]] Duration Worked() const { return worked_; }
  // Whether no member can have been there since the last poll, even for a moment.
  [[nodiscard]] bool WasAway() const;
  // How much of the group has left since the last poll, from 0 to 1. Linear in its members.
  [[nodiscard]] double ShareThatLeft() const;
  [[nodiscard]] bool RebalancingSinceFirstSeen() const { return always_rebalancing_; }

 private:
  Maybe<Instant> last_poll_;
  Maybe<Instant> joined_;
  Duration worked_{};
  bool empty_ = false;
  bool always_rebalancing_ = false;
  bool rebalanced_ = false;        // Since the last poll.
  std::uint8_t same_polls_ = 0;    // In a row that found it as empty, or not, as now.
  std::uint8_t longest_stay_ = 0;  // In polls.
  Maybe<std::int64_t> rebalances_;
  std::shared_ptr<const Membership> membership_;
  std::shared_ptr<const Membership> membership_before_;  // Null unless it has just changed.
};

}  // namespace lagwatch::lag
