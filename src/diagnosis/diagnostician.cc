#include "diagnosis/diagnostician.h"

#include <cassert>
#include <utility>

#include "model/sorted.h"

namespace lagwatch::diagnosis {

void Diagnostician::Configure(const config::Cluster& settings, ThresholdsOf thresholds_of) {
  thresholds_of_ = std::move(thresholds_of);
  poll_interval_ = settings.poll.interval;
  window_ = Timing(settings.thresholds, poll_interval_).window;
  timings_.clear();
  for (auto& [name, of_group] : groups_) of_group.SetTiming(TimingOf(name));
}

const Timing& Diagnostician::TimingOf(std::string_view group) {
  return *timings_.insert({thresholds_of_(group), poll_interval_}).first;
}

void Diagnostician::Examine(Report& report) {
  assert(thresholds_of_);
  writes_.Note(report, window_);
  const auto make = [&](const GroupReport& group) {
    return GroupDiagnostician(TimingOf(group.name));
  };
  const auto examine = [&](GroupReport& group, GroupDiagnostician& of_group) {
    of_group.Examine(group, writes_, report.taken);
  };
  MergeByName(groups_, report.groups, make, examine,
              [](const InternedString&, GroupDiagnostician&) {});
}

}  // namespace lagwatch::diagnosis
