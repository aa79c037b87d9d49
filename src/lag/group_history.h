#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "config/settings.h"
#include "lag/rebalances.h"
#include "lag/topic_log.h"
#include "lag/topic_progress.h"
#include "model/report.h"
#include "model/sample.h"

namespace lagwatch::lag {

// Every group looks up each of its topics at every poll, which in the sorted map is slow.
using TopicIndex = std::unordered_map<std::string_view, TopicLog*>;

// What every group is measured against in one poll.
struct Surroundings {
  const config::Cluster& settings;
  const Precision& precision;
  PollTimes times;
  RebalanceSource rebalance_source;
  const TopicIndex& topics;
  Doubts& doubts;
};

// All that is remembered about one group.
class GroupHistory {
 public:
  explicit GroupHistory(RebalanceHistory rebalances) : rebalances_(std::move(rebalances)) {}

  // Call before the first Update, and whenever the settings have changed.
  void Configure(const std::string& name, const config::Cluster& settings);

  GroupReport Update(const GroupSample& sample, std::span<const EpochEvent* const> events,
                     const Surroundings& surroundings);

  RebalanceHistory Rebalances() && { return std::move(rebalances_); }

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
