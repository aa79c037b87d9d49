#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "config/settings.h"
#include "lag/rebalances.h"
#include "lag/topic_log.h"
#include "lag/topic_progress.h"
#include "model/report.h"
#include "model/sample.h"

namespace lagwatch::lag {

// What every group is measured against in one poll.
struct Surroundings {
  const config::Cluster& settings;
  const Precision& precision;
  Instant oldest_shown;
  RebalanceSource rebalance_source;
  TopicLogs& topics;
  Doubts& doubts;
};

// All that is remembered about one group.
class GroupHistory {
 public:
  // Call before the first Update, and whenever the settings have changed.
  void Configure(const std::string& name, const config::Cluster& settings);

  GroupReport Update(const GroupSample& sample, std::span<const EpochEvent* const> events,
                     const Surroundings& surroundings);

 private:
  void Absorb(const GroupSample& sample, const Surroundings& surroundings);
  void Reseat(bool unowned_offsets);

  config::Thresholds thresholds_;
  std::optional<config::Pattern> ignored_topics_;
  std::shared_ptr<const Labels> labels_;

  std::shared_ptr<const Commits> commits_;
  Instant commits_read_ = Instant::min();
  std::shared_ptr<const Membership> membership_;
  Instant membership_read_;
  bool seated_ = false;
  Maybe<std::int32_t> idle_members_;
  std::map<std::string, TopicProgress, std::less<>> topics_;

  std::optional<Instant> last_progress_;
  Rhythm rhythm_;
  std::int64_t rewinds_ = 0;
  RebalanceHistory rebalances_;
};

}  // namespace lagwatch::lag
