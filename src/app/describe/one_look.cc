#include "app/describe/one_look.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <memory>

#include "lag/group_settings.h"
#include "model/text.h"
#include "model/unknown_lag.h"

namespace lagwatch::app {
namespace {

bool IsSurelyYounger(const TopicLag& topic, Duration limit) {
  const auto is_undated = [](const PartitionLag& row) { return row.lag > 0 && !row.seconds; };
  if (std::ranges::any_of(topic.partitions, is_undated)) return false;
  return topic.seconds.Or(0) + topic.uncertainty_seconds.Or(0) < Seconds(limit);
}

bool KeepsUp(const GroupReport& group, const config::Thresholds& thresholds) {
  if (AwaitsAssignment(group.state)) return false;
  const Duration limit =
      std::min(thresholds.stall_after, thresholds.behind_after.value_or(Duration::max()));
  return std::ranges::all_of(group.topics, [&](const TopicLag& topic) {
    return topic.ignored || IsSurelyYounger(topic, limit);
  });
}

// Until an age is known closely it is the smallest that it can be, so the uncertainty counts only
// where it is small.
bool IsSurelyOlder(const TopicLag& topic, Duration limit) {
  if (topic.ignored) return false;
  const double doubt = SecondsAreLowerBound(topic) ? 0 : topic.uncertainty_seconds.Or(0);
  return std::ranges::any_of(topic.partitions, [&](const PartitionLag& row) {
    return !row.flags.Has(Flag::kOpenTransaction) && row.seconds.Or(0) - doubt >= Seconds(limit);
  });
}

// The topic with the oldest such backlog, or null. A group that commits without joining never has
// members, and may well be at work.
const TopicLag* FindDeserted(const GroupReport& group, Duration grace) {
  if (group.state != GroupState::kEmpty || group.protocol == kNoProtocol) return nullptr;
  const TopicLag* oldest = nullptr;
  for (const TopicLag& topic : group.topics) {
    if (IsSurelyOlder(topic, grace) && (oldest == nullptr || topic.seconds > oldest->seconds))
      oldest = &topic;
  }
  return oldest;
}

void CallStopped(const TopicLag& topic, GroupReport& group) {
  group.status = Status::kStopped;
  group.reason = absl::StrCat("it has no members; the oldest record of ", topic.topic,
                              " has waited ", SecondsAreLowerBound(topic) ? "at least " : "",
                              ReadableDuration(FromSeconds(*topic.seconds)));
  group.diagnosis = std::make_shared<const Diagnosis>(
      Diagnosis{.cause = Cause::kNoMembers,
                .topic = topic.topic,
                .text = "no consumer of the group is running; a job may be in its pause"});
}

}  // namespace

void JudgeOneLook(const config::Cluster& settings, Report& report) {
  const lag::GroupSettingsSource rules(settings);
  for (GroupReport& group : report.groups) {
    if (group.status != Status::kUnknown || GapInLag(report, group)) continue;
    const config::Thresholds thresholds = rules.For(group.name)->thresholds;
    if (KeepsUp(group, thresholds)) {
      group.status = Status::kOk;
      group.reason = {};
    } else if (const TopicLag* topic = FindDeserted(group, thresholds.stall_after)) {
      CallStopped(*topic, group);
    }
  }
}

}  // namespace lagwatch::app
