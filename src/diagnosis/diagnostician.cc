#include "diagnosis/diagnostician.h"

#include <cassert>
#include <utility>

namespace lagwatch::diagnosis {

void Diagnostician::Configure(const config::Cluster& settings, ThresholdsOf thresholds_of) {
  thresholds_of_ = std::move(thresholds_of);
  poll_interval_ = settings.poll.interval;
  window_ = Timing(settings.thresholds, poll_interval_).window;
  for (auto& [name, group_case] : cases_) group_case.SetTiming(TimingOf(name));
}

Timing Diagnostician::TimingOf(const std::string& group) const {
  return {thresholds_of_(group), poll_interval_};
}

void Diagnostician::Examine(Report& report) {
  assert(thresholds_of_);
  writes_.Note(report, window_);
  // Both are in order of name.
  auto entry = cases_.begin();
  for (GroupReport& group : report.groups) {
    while (entry != cases_.end() && entry->first < group.name) entry = cases_.erase(entry);
    if (entry == cases_.end() || entry->first != group.name)
      entry = cases_.try_emplace(entry, group.name, TimingOf(group.name));
    entry->second.Examine(group, writes_, report.taken);
    ++entry;
  }
  cases_.erase(entry, cases_.end());
}

}  // namespace lagwatch::diagnosis
