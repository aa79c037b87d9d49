#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "model/group.h"
#include "model/report.h"
#include "model/sample.h"

namespace lagwatch::lag {

// Who joined and left between two settled memberships, and how many partitions changed hands.
Rebalance Compare(const Membership& before, const Membership& after);

// Counts one group's rebalances: from the rise of its generation or epoch while the offsets log is
// followed, and otherwise by comparing its members between polls. No count ever falls, and no
// rebalance is counted by both.
class RebalanceHistory {
 public:
  static constexpr std::size_t kRecent = 16;

  // Fills in the counters of `report`.
  void Update(const GroupSample& group, std::span<const EpochEvent* const> events,
              RebalanceSource source, Moment now, GroupReport& report);

  // How long the group has been seen rebalancing without a break.
  [[nodiscard]] Duration RebalancingFor() const { return rebalancing_for_; }

 private:
  [[nodiscard]] std::int32_t Rise(const EpochEvent& event) const;
  [[nodiscard]] bool IsStaticReturn(const EpochEvent& event) const;
  void Follow(const EpochEvent& event);
  void Watch(const GroupSample& group, bool counts, WallTime now);
  void Remember(Rebalance rebalance);

  std::int64_t count_ = 0;
  bool reported_ = false;
  std::optional<MemberCounters> members_;
  std::shared_ptr<const std::vector<Rebalance>> recent_;

  // From the polls.
  std::shared_ptr<const Membership> settled_;
  bool seen_unsettled_ = false;  // Since `settled_`.
  bool log_counted_ = false;     // The log was the source at some time since `settled_`.
  std::optional<Instant> last_seen_rebalancing_;
  Duration rebalancing_for_{};

  // From the log.
  Maybe<std::int32_t> epoch_;
  std::optional<EpochEvent::Kind> removed_kind_;  // The last record was a tombstone of this kind.
  std::shared_ptr<const Membership> logged_;
  // No record of the group was missed from the first of these to the second.
  std::optional<Instant> followed_from_;
  Instant followed_to_;
  // The newest of `recent_` came from a record that names no members.
  bool awaits_details_ = false;
};

}  // namespace lagwatch::lag
