#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "config/settings.h"
#include "lag/absent_group.h"
#include "lag/commit_interval.h"
#include "lag/group_life.h"
#include "lag/group_settings.h"
#include "lag/member_presence.h"
#include "lag/rebalances.h"
#include "lag/status.h"
#include "lag/topic_log.h"
#include "lag/topic_progress.h"
#include "model/report.h"
#include "model/sample.h"

namespace lagwatch::lag {

// Every group looks up each of its topics at every poll, which in the sorted map is slow.
using TopicIndex = std::unordered_map<InternedString, TopicLog*, InternedString::Hash>;

// What every group is measured against in one poll.
struct FoldContext {
  const config::Cluster& settings;
  const Precision& precision;
  PollTimes times;
  RebalanceSource rebalance_source;
  const TopicIndex& topics;
  PendingProbeList& pending;
};

// Turns one group's samples into its reports, and holds all that is remembered about it. What a
// sample lacks is repeated from the last one, flagged `unknown`. For the calculator's thread.
class GroupHistory {
 public:
  GroupHistory(std::shared_ptr<const GroupSettings> settings, GroupLife life,
               RebalanceHistory rebalances)
      : settings_(std::move(settings)),
        life_(std::move(life)),
        rebalances_(std::move(rebalances)) {}

  void Configure(std::shared_ptr<const GroupSettings> settings);

  GroupReport Update(const GroupSample& sample, std::span<const EpochEvent* const> events,
                     const FoldContext& context);

  // These two are for when Kafka no longer has the group.
  RebalanceHistory TakeRebalances() { return std::move(rebalances_); }
  // None if there is no reason to miss it.
  std::optional<AbsentGroup> Vanish(const FoldContext& context) &&;

 private:
  void StoreSample(const GroupSample& sample, const FoldContext& context);
  void RebuildRows(bool unowned_offsets);
  [[nodiscard]] TopicProgress::Input MakeInput(const GroupSample& sample, Instant now,
                                               const FoldContext& context) const;
  std::vector<TopicTotals> UpdateTopics(TopicProgress::Input input, const FoldContext& context,
                                        GroupReport& report);
  void ChooseTopics(std::span<const TopicTotals> topics, Instant now, GroupReport& report);
  void FollowLife(const GroupSample& sample, std::span<const TopicTotals> topics, Instant now,
                  Duration poll_interval);
  void SetStatus(const GroupFacts& facts, const FoldContext& context, GroupReport& report);
  [[nodiscard]] bool HasCommits() const { return commits_ && !commits_->empty(); }

  std::shared_ptr<const GroupSettings> settings_;

  InternedString protocol_;
  std::shared_ptr<const Commits> commits_;
  Instant commits_read_ = Instant::min();
  std::shared_ptr<const Membership> membership_;
  Instant membership_read_;
  std::vector<TopicProgress> topics_;  // By name.
  Maybe<std::int32_t> idle_members_;
  bool rows_built_ = false;

  bool inactive_ = false;
  bool was_stopped_ = false;  // At the last verdict, though a worse status may have hidden that.
  bool reads_empty_topics_ = false;  // It has no commit, and has had no record to commit either.
  Maybe<Instant> backlog_seen_;      // When it last had some that counts.
  InternedString worst_topic_;       // At that time.
  Verdict last_trouble_;             // `ok` unless the last verdict was trouble.

  MemberPresence presence_;
  GroupLife life_;
  OnDemand<CommitInterval> commit_interval_;
  std::int64_t rewinds_ = 0;
  RebalanceHistory rebalances_;
};

}  // namespace lagwatch::lag
