// Says why each group in trouble is so, and how many members each group needs.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string_view>

#include "config/settings.h"
#include "diagnosis/group_diagnostician.h"
#include "diagnosis/writes.h"
#include "model/report.h"

namespace lagwatch::diagnosis {

// It sees each of one cluster's reports in turn, and nothing else: it does no I/O and has no clock.
// It keeps some rates for each partition and each member. It keeps something for each commit only
// in groups that are stalled or well on the way. For one thread.
class Diagnostician {
 public:
  using ThresholdsOf = std::function<config::Thresholds(std::string_view group)>;

  // Call before the first report, and whenever the settings change. `thresholds_of` is kept.
  void Configure(const config::Cluster& settings, ThresholdsOf thresholds_of);

  // Fills in `diagnosis` for exactly the groups whose status is trouble, and `consumers_needed`
  // where it is known.
  void Examine(Report& report);

 private:
  const Timing& TimingOf(std::string_view group);

  ThresholdsOf thresholds_of_;
  Duration poll_interval_{};
  Duration window_{};  // For topics, which groups with different thresholds share.
  ClusterWrites writes_;
  std::set<Timing> timings_;  // Groups share a few.
  std::map<InternedString, GroupDiagnostician> groups_;
};

}  // namespace lagwatch::diagnosis
