// Diagnoses one group: all that is remembered of it, and the order in which the rules are tried.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "diagnosis/baseline.h"
#include "diagnosis/commit_watch.h"
#include "diagnosis/consumers.h"
#include "diagnosis/debouncer.h"
#include "diagnosis/pace_facts.h"
#include "diagnosis/sizing.h"
#include "diagnosis/timing.h"
#include "diagnosis/writes.h"
#include "model/report.h"

namespace lagwatch::diagnosis {

// Where no rule applies, the cause is `undetermined`. For the calculator's thread.
class GroupDiagnostician {
 public:
  // `timing` must outlive it, or last until SetTiming.
  explicit GroupDiagnostician(const Timing& timing) : timing_(&timing) {}

  void SetTiming(const Timing& timing) { timing_ = &timing; }
  // Call for each report. Fills in the group's `diagnosis` and `consumers_needed`.
  void Examine(GroupReport& group, const ClusterWrites& writes, Moment now);

 private:
  struct Trouble {
    Debouncer debouncer;
    Status status = Status::kUnknown;
    std::shared_ptr<const Diagnosis> last;
  };

  // One poll's view of the group.
  struct PollFacts {
    const GroupReport& group;
    const ClusterWrites& writes;
    Moment now;
    std::vector<Pace> paces;  // Of the consumers that have partitions. Empty unless all are known.
    mutable std::optional<PaceFacts> pace_facts;  // Gathered when first needed.
  };

  [[nodiscard]] std::vector<Pace> Paces(const GroupReport& group, Instant now) const;
  [[nodiscard]] const PaceFacts& Facts(const PollFacts& poll) const;
  void FollowCommits(const PollFacts& poll);
  void FollowRebalances(const PollFacts& poll);

  Maybe<std::int32_t> Size(const PollFacts& poll);
  [[nodiscard]] bool IsHindered(const PollFacts& poll) const;

  std::shared_ptr<const Diagnosis> Diagnose(const PollFacts& poll);
  [[nodiscard]] Diagnosis Explain(const PollFacts& poll) const;
  [[nodiscard]] std::optional<Diagnosis> RebalanceStorm(const PollFacts& poll) const;
  [[nodiscard]] Duration Grace(const GroupReport& group) const;

  const Timing* timing_;
  Consumers consumers_;
  OnDemand<Baseline> baseline_;
  Sizing sizing_;
  Maybe<Instant> examined_;
  double rebalancing_share_ = 0;  // Of the last few windows.
  OnDemand<CommitWatch> commits_;
  OnDemand<Trouble> trouble_;
};

}  // namespace lagwatch::diagnosis
