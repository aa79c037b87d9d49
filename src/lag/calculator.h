#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "config/settings.h"
#include "diagnosis/diagnostician.h"
#include "lag/absent_group.h"
#include "lag/group_history.h"
#include "lag/group_settings.h"
#include "lag/probe_planner.h"
#include "lag/topic_log.h"
#include "model/question.h"
#include "model/report.h"
#include "model/sample.h"

namespace lagwatch::lag {

// Folds one cluster's samples into its history. It does no I/O and has no clock: the time is the
// sample's, and when it needs more facts it returns the questions.
//
//   Report report = calculator.Fold(sample, settings);
//   for (Questions questions; !(questions = calculator.Ask()).empty(); calculator.Learn(questions))
//   {
//     ...answer some or all...
//   }
//
// Answers show in the next report. The rounds may be broken off at any point. It never fails: what
// a sample lacks is unknown in the report. For one thread.
class Calculator {
 public:
  Calculator() = default;
  Calculator(const Calculator&) = delete;
  Calculator& operator=(const Calculator&) = delete;

  // `settings` may differ from call to call.
  Report Fold(const Sample& sample, const config::Cluster& settings);

  Questions Ask() { return planner_ ? planner_->Ask() : Questions{}; }
  void Learn(const Questions& questions) { planner_->Learn(questions); }

  // Takes the answer to a look-up by time that went back to Learn unanswered. `question` is a copy
  // of what Ask returned, with the answer filled in. Call it at any time except between an Ask and
  // its Learn. An answer that no longer applies is dropped, and what is still needed is asked
  // again.
  void LearnLate(const Question& question);

 private:
  void Configure(const config::Cluster& settings);
  void FoldTopics(const Sample& sample, PollTimes times);
  GroupHistory NewHistory(const InternedString& group, const FoldContext& context);
  void FoldGroups(const Sample& sample, const FoldContext& context, Report& report);
  void FoldAbsentGroups(const Sample& sample, const FoldContext& context, Report& report);

  std::optional<config::Cluster> settings_;
  std::optional<GroupSettingsSource> group_settings_;
  Precision precision_;
  TopicLogs topics_;
  std::uint64_t lives_ = 0;
  std::map<InternedString, GroupHistory> groups_;
  bool groups_seen_ = false;  // An earlier poll was answered, so a new group has just started.
  std::map<InternedString, AbsentGroup> absent_;
  // The rebalance counts of groups that were deleted in the last few polls, newest first. If such a
  // group is created again, __consumer_offsets may still bring records from before the deletion.
  // Only the old counts can tell those from new ones.
  std::array<std::map<InternedString, RebalanceHistory>, RebalanceHistory::kSkew + 1> departed_;
  std::optional<Moment> last_success_;
  diagnosis::Diagnostician diagnostician_;
  std::optional<ProbePlanner> planner_;
};

}  // namespace lagwatch::lag
