#include "poll/groups/limits.h"

#include <array>

#include "log/log.h"

namespace lagwatch::poll {
namespace {

// About how many series the group has.
std::size_t SeriesOf(const Candidate& candidate, config::Metrics::Detail detail) {
  const std::size_t per_commit =
      std::array<std::size_t, 4>{0, 0, 2, 4}.at(std::to_underlying(detail));
  std::size_t series = 14;
  if (candidate.last_commits == nullptr) return series;
  for (const TopicCommits& topic : *candidate.last_commits)
    series += 10 + (per_commit * topic.commits.size());
  return series;
}

}  // namespace

std::vector<std::string> KeepWithinLimits(const config::Cluster& settings,
                                          std::vector<Candidate> candidates, Sample& sample) {
  const config::Scope& scope = settings.scope;
  std::vector<bool> kept(candidates.size());
  std::size_t groups = 0;
  std::size_t room = scope.max_series;
  for (const bool preferred : {true, false}) {
    for (std::size_t i = 0; i < candidates.size() && groups < scope.max_groups; ++i) {
      if (candidates[i].preferred != preferred) continue;
      const std::size_t series = SeriesOf(candidates[i], settings.metrics.detail);
      if (series > room) continue;
      room -= series;
      kept[i] = true;
      ++groups;
    }
  }
  sample.groups.reserve(groups);
  std::vector<std::string> left_out;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (kept[i]) {
      sample.groups.push_back(std::move(candidates[i].group));
    } else {
      left_out.emplace_back(candidates[i].group.name);
    }
  }
  sample.dropped_groups += candidates.size() - groups;
  if (sample.dropped_groups > 0) {
    log::Warn(
        "some groups are left out; filter them, or raise --limits.max-groups or "
        "--limits.max-series",
        {{"cluster", settings.name}});
  }
  return left_out;
}

}  // namespace lagwatch::poll
