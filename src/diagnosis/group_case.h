// All that is remembered of one group, and the order in which the rules are tried on it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "diagnosis/baseline.h"
#include "diagnosis/commit_watch.h"
#include "diagnosis/pace_facts.h"
#include "diagnosis/readers.h"
#include "diagnosis/sizing.h"
#include "diagnosis/steadier.h"
#include "diagnosis/timing.h"
#include "diagnosis/writes.h"
#include "model/report.h"

namespace lagwatch::diagnosis {

class GroupCase {
 public:
  // `timing` must outlive it, or last until SetTiming.
  explicit GroupCase(const Timing& timing) : timing_(&timing) {}

  void SetTiming(const Timing& timing) { timing_ = &timing; }
  // Call for each report. Fills in the group's `diagnosis` and `consumers_needed`.
  void Examine(GroupReport& group, const ClusterWrites& writes, Moment now);

 private:
  struct Trouble {
    Steadier steadier;
    Status status = Status::kUnknown;
    std::shared_ptr<const Diagnosis> last;
  };

  // One poll's view of the group.
  struct Visit {
    const GroupReport& group;
    const ClusterWrites& writes;
    Moment now;
    std::vector<Pace> paces;  // Of the readers that have partitions. Empty unless all are known.
    mutable std::optional<PaceFacts> pace_facts;  // Gathered when first needed.
  };

  [[nodiscard]] std::vector<Pace> Paces(const GroupReport& group, Instant now) const;
  [[nodiscard]] const PaceFacts& Facts(const Visit& visit) const;
  void FollowCommits(const Visit& visit);
  void FollowRebalances(const Visit& visit);

  Maybe<std::int32_t> Size(const Visit& visit);
  [[nodiscard]] bool IsHindered(const Visit& visit) const;

  std::shared_ptr<const Diagnosis> Diagnose(const Visit& visit);
  [[nodiscard]] Diagnosis Explain(const Visit& visit) const;
  [[nodiscard]] std::optional<Diagnosis> RebalanceStorm(const Visit& visit) const;
  [[nodiscard]] Duration Grace(const GroupReport& group) const;

  const Timing* timing_;
  Readers readers_;
  OnDemand<Baseline> baseline_;
  Sizing sizing_;
  Maybe<Instant> examined_;
  double rebalancing_share_ = 0;  // Of the last few windows.
  OnDemand<CommitWatch> commits_;
  OnDemand<Trouble> trouble_;
};

}  // namespace lagwatch::diagnosis
