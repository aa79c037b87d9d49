// Says why each group in trouble is so, and how many members each group needs.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "config/settings.h"
#include "diagnosis/group_case.h"
#include "diagnosis/writes.h"
#include "model/report.h"

namespace lagwatch::diagnosis {

// It sees each of one cluster's reports in turn, and nothing else: it does no I/O and has no clock.
// It keeps some rates for each partition and each member. It keeps something for each commit only
// in groups that are stalled or well on the way.
class Diagnostician {
 public:
  using ThresholdsOf = std::function<config::Thresholds(const std::string& group)>;

  // Call before the first report, and whenever the settings change. `thresholds_of` is kept.
  void Configure(const config::Cluster& settings, ThresholdsOf thresholds_of);

  // Fills in `diagnosis` for exactly the groups whose status is trouble, and `consumers_needed`
  // where it is known.
  void Examine(Report& report);

 private:
  [[nodiscard]] Timing TimingOf(const std::string& group) const;

  ThresholdsOf thresholds_of_;
  Duration poll_interval_{};
  Duration window_{};  // For topics, which groups with different thresholds share.
  ClusterWrites writes_;
  std::map<std::string, GroupCase> cases_;
};

}  // namespace lagwatch::diagnosis
