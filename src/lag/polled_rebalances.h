#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "model/group.h"
#include "model/sample.h"

namespace lagwatch::lag {

// Tells how many rebalances lie between one poll of a group and the next: from its epoch where it
// has one, and otherwise by comparing its members. For the calculator's thread.
class PolledRebalances {
 public:
  // How many there certainly were since the last call that gave a number. It gives none for a
  // sample that shows nothing, or a classic group in mid-rebalance.
  std::optional<std::int64_t> Take(const GroupSample& group);

 private:
  [[nodiscard]] std::optional<std::int64_t> ByEpoch(const GroupSample& group) const;
  [[nodiscard]] std::optional<std::int64_t> ByMembers(const GroupSample& group) const;
  [[nodiscard]] std::int64_t SinceClassic(const GroupSample& group) const;

  std::shared_ptr<const Membership> members_;  // At the last poll.
  Maybe<std::int32_t> epoch_;                  // Likewise.
  bool was_classic_ = false;
  bool seen_rebalancing_ = false;  // Since the last poll.
};

}  // namespace lagwatch::lag
