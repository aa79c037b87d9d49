#include "lag/status.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <optional>

#include "model/text.h"

namespace lagwatch::lag {
namespace {

using Reason = std::optional<std::string>;

std::int32_t Flagged(const TopicFacts& topic, Flag flag) {
  return topic.lag->flagged[std::to_underlying(flag)];
}

std::string Partitions(std::int32_t count, const TopicFacts& topic) {
  return absl::StrCat(count, count == 1 ? " partition of " : " partitions of ", topic.lag->topic);
}

std::string Waiting(std::int32_t count, const TopicFacts& topic) {
  return absl::StrCat("backlog has waited ", ReadableDuration(topic.longest_wait), " on ",
                      Partitions(count, topic));
}

// A large group's rolling restart is one long rebalance too, but all its work goes on.
bool StuckRebalancing(const GroupFacts& group) {
  const Duration limit = group.thresholds.stall_after;
  const auto stalled = [](const TopicFacts& topic) { return Flagged(topic, Flag::kStalled) > 0; };
  return group.rebalancing_for >= limit && (group.since_progress.value_or(limit) >= limit ||
                                            std::ranges::any_of(group.topics, stalled));
}

Reason DataLoss(const GroupFacts& /*group*/, const TopicFacts& topic) {
  const auto count = Flagged(topic, Flag::kBehindLog);
  if (count == 0) return std::nullopt;
  return absl::StrCat("records were deleted before they were read from ", Partitions(count, topic));
}

Reason Stopped(const GroupFacts& group, const TopicFacts& topic) {
  if (topic.stalled_unowned > 0)
    return Waiting(topic.stalled_unowned, topic) + ", which no member owns";
  const auto count = Flagged(topic, Flag::kStalled);
  // A group that commits without joining is alive for as long as any of its commits move.
  const bool alive = group.report->state != GroupState::kEmpty ||
                     group.since_progress.value_or(Duration::max()) < topic.grace;
  if (count == 0 || alive) return std::nullopt;
  return Waiting(count, topic) + ", and the group has no members";
}

Reason Stalled(const GroupFacts& group, const TopicFacts& topic) {
  const auto count = Flagged(topic, Flag::kStalled);
  if (count == 0 || StuckRebalancing(group)) return std::nullopt;
  return Waiting(count, topic) + " without a commit";
}

Reason Rebalancing(const GroupFacts& group) {
  if (!StuckRebalancing(group)) return std::nullopt;
  return "it has been rebalancing for " + ReadableDuration(group.rebalancing_for);
}

Reason FallingBehind(const GroupFacts& group, const TopicFacts& topic) {
  if (const auto limit = group.thresholds.behind_after;
      limit && topic.lag->seconds > Seconds(*limit)) {
    return absl::StrCat("it is more than ", ReadableDuration(*limit), " behind on ",
                        topic.lag->topic);
  }
  if (!topic.rising) return std::nullopt;
  return absl::StrCat("it reads ", topic.lag->topic, " more slowly than it is written");
}

Reason GroupUnknown(const GroupFacts& group) {
  if (group.report->protocol == kShareProtocol)
    return "a share group has no committed offsets to measure";
  if (!group.commits_fresh) return "its commits could not be read";
  return std::nullopt;
}

Reason TopicUnknown(const GroupFacts& group, const TopicFacts& topic) {
  if (const auto count = Flagged(topic, Flag::kUnknown))
    return "the end could not be read of " + Partitions(count, topic);
  if (const auto count = Flagged(topic, Flag::kAheadOfLog))
    return "its commit is past the end of " + Partitions(count, topic);
  if (topic.has_records && !group.report->lag_sum)
    return absl::StrCat("it reads ", topic.lag->topic, " but has not committed");
  if (topic.unproven && !group.since_progress) {
    return absl::StrCat("it has backlog on ", topic.lag->topic,
                        " and has not been watched for long enough to judge");
  }
  return std::nullopt;
}

template <auto Rule>
Reason OnAnyTopic(const GroupFacts& group) {
  for (const TopicFacts& topic : group.topics) {
    if (Reason reason = Rule(group, topic)) return reason;
  }
  return std::nullopt;
}

}  // namespace

Verdict Judge(const GroupFacts& group) {
  static constexpr std::pair<Status, Reason (*)(const GroupFacts&)> kWorstFirst[] = {
      {Status::kDataLoss, OnAnyTopic<DataLoss>},
      {Status::kStopped, OnAnyTopic<Stopped>},
      {Status::kStalled, OnAnyTopic<Stalled>},
      {Status::kRebalancing, Rebalancing},
      {Status::kFallingBehind, OnAnyTopic<FallingBehind>},
      {Status::kUnknown, GroupUnknown},
      {Status::kUnknown, OnAnyTopic<TopicUnknown>},
  };
  for (const auto& [status, rule] : kWorstFirst) {
    if (Reason reason = rule(group)) return {status, std::move(*reason)};
  }
  return {};
}

}  // namespace lagwatch::lag
