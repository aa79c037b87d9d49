#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "lag/logged_rebalances.h"
#include "lag/polled_rebalances.h"
#include "model/group.h"
#include "model/report.h"
#include "model/sample.h"

namespace lagwatch::lag {

// Counts one group's rebalances, and remembers the last few. For the calculator's thread.
//
// The offsets log and the polls each keep a tally that is never above the truth, and the count is
// the higher one. So it never falls, nothing is counted twice, and when one of them goes silent the
// other carries on. A tally is raised to an earlier value of the other once it must have passed it.
class RebalanceHistory {
 public:
  static constexpr std::size_t kRecent = 16;
  static constexpr std::size_t kSkew = LoggedRebalances::kSkew;

  // Fills in the counters of `report`. `now` is when the group was read.
  void Update(const GroupSample& group, std::span<const EpochEvent* const> events,
              RebalanceSource source, Moment now, GroupReport& report);

  // How long the group has been seen rebalancing without a break.
  [[nodiscard]] Duration RebalancingFor() const { return counts_->rebalancing_for; }

 private:
  struct Tallies {
    std::int64_t log = 0;
    std::int64_t polls = 0;
  };

  // Of a group that has been seen with members, or to rebalance.
  struct Counts {
    Tallies tallies;
    std::array<Tallies, kSkew + 1> earlier;  // After each of the last samples, newest first.
    std::int64_t total = 0;
    std::shared_ptr<const std::vector<Rebalance>> recent;
    bool awaits_details = false;  // The newest of `recent` names no members yet.
    OnDemand<MemberCounters> members;
    Maybe<Instant> last_seen_rebalancing;
    Duration rebalancing_for{};
  };

  void Follow(const EpochEvent& event);
  void Watch(const GroupSample& group, RebalanceSource source, WallTime now);
  std::optional<Rebalance> CompareMembers(const GroupSample& group);
  void TimeRebalancing(GroupState state, Instant now);
  void CountUpTo(std::int64_t tally, WallTime time, std::optional<Rebalance> details);
  void AddDetails(Rebalance details);

  LoggedRebalances log_;
  PolledRebalances polls_;
  std::shared_ptr<const Membership> settled_;  // The last that a poll saw.
  OnDemand<Counts> counts_;
  bool followed_ = false;
  bool has_epoch_ = false;  // Some poll has seen one.
  bool reported_ = false;
};

}  // namespace lagwatch::lag
