#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "model/group.h"
#include "model/sample.h"

namespace lagwatch::lag {

// Tells how many rebalances each of a group's records in __consumer_offsets stands for. Where that
// is unclear it gives the lowest number. For the calculator's thread.
class LoggedRebalances {
 public:
  // The log tells of a rebalance at most this many samples before or after the polls show it.
  static constexpr std::size_t kSkew = 2;

  // How many there certainly were since the record before. `polled` is the last settled membership
  // that the polls saw, if any; it stands in for what the log has not told.
  std::int32_t Take(const EpochEvent& event, const Membership* polled);

  // Call for each sample, after its events.
  void NoteSample(const GroupSample& group, Instant now);

  // The members that the last record named. May be null.
  [[nodiscard]] const std::shared_ptr<const Membership>& Members() const { return members_; }

 private:
  [[nodiscard]] std::int32_t Rise(const EpochEvent& event, const Membership* polled) const;
  [[nodiscard]] bool MayBeConversion(const EpochEvent& event) const;
  [[nodiscard]] bool MayBeStaticReturn(const EpochEvent& event, const Membership* polled) const;

  Maybe<std::int32_t> epoch_;
  std::optional<EpochEvent::Kind> removed_kind_;  // The last record was a tombstone of this kind.
  std::shared_ptr<const Membership> members_;
  // No record of the group was missed from the first of these to the second.
  Maybe<Instant> followed_from_;
  Instant followed_to_;
  // How many samples showed an empty group from then on, before any showed members.
  std::uint8_t empty_samples_ = 0;
  bool seen_members_ = false;
};

}  // namespace lagwatch::lag
