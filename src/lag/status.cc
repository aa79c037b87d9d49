#include "lag/status.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>

#include "model/text.h"

namespace lagwatch::lag {
namespace {

using Reason = std::optional<std::string>;

std::string Partitions(std::int32_t count, const TopicFacts& topic) {
  return absl::StrCat(count, count == 1 ? " partition of " : " partitions of ", topic.lag->topic);
}

// The same figure as the topic's lag in seconds, or nothing where that is unknown.
std::string OldestRecord(const TopicFacts& topic) {
  if (topic.lag->seconds <= 0.0) return "";
  const bool lower_bound = std::isinf(topic.lag->uncertainty_seconds.Or(0));
  return absl::StrCat("; the oldest record has waited ", lower_bound ? "at least " : "",
                      ReadableDuration(FromSeconds(*topic.lag->seconds)));
}

std::string NoCommit(const GroupFacts& group, std::int32_t count, const TopicFacts& topic) {
  return absl::StrCat(group.report->protocol == kShareProtocol ? "no progress" : "no commit",
                      " for at least ", ReadableDuration(topic.worst_wait->watched), " on ",
                      Partitions(count, topic));
}

std::string Place(const TopicFacts& topic, PartitionId partition, Offset offset) {
  return absl::StrCat(topic.lag->topic, "/", partition, " offset ", std::to_underlying(offset));
}

std::string Describe(const OpenTransaction& transaction, const TopicFacts& topic) {
  std::string words =
      absl::StrCat("a transaction has been open for at least ", ReadableDuration(transaction.age),
                   " at ", Place(topic, transaction.partition, transaction.offset));
  if (transaction.producer_id) absl::StrAppend(&words, ", by producer ", *transaction.producer_id);
  if (!transaction.transactional_id.empty())
    absl::StrAppend(&words, " with transactional id ", transaction.transactional_id);
  return words;
}

// Kafka tells why only to the group's own members.
std::string WhyNotReady(const Membership* membership) {
  if (membership == nullptr) return "it is not ready";
  if (membership->missing_topics.empty()) {
    return "it is not ready, and no topic of its topology is known to be missing; joined topics "
           "may differ in their number of partitions";
  }
  return "it is not ready, as the topic " + membership->missing_topics.front() + " does not exist";
}

// A large group's rolling restart is one long rebalance too, but all its work goes on.
bool StuckRebalancing(const GroupFacts& group) {
  const Duration limit = group.settings->thresholds.stall_after;
  const auto stalled = [](const TopicFacts& topic) {
    return topic.lag->Flagged(Flag::kStalled) > 0;
  };
  const bool any_stalled = std::ranges::any_of(group.topics, stalled);
  if (group.rebalancing_since_first_seen && any_stalled) return true;
  return group.rebalancing_for >= limit &&
         (group.since_progress.value_or(limit) >= limit || any_stalled);
}

// A group that commits without joining has no members to show that it runs. It counts as running
// while its other commits move.
bool IsNobodyThere(const GroupFacts& group, const Wait& wait) {
  if (group.has_members && !group.members_just_came) return false;
  if (!group.since_progress || *group.since_progress >= wait.grace) return true;
  return *group.since_progress + (wait.grace / 4) > wait.length;
}

Status LeadsTo(const GroupFacts& group, const Wait& wait) {
  const bool only_rebalanced = group.rebalancing_since_first_seen && !group.since_progress;
  if (only_rebalanced || StuckRebalancing(group)) return Status::kRebalancing;
  const bool stopped = wait.ownerless || (!wait.looping && IsNobodyThere(group, wait));
  return stopped ? Status::kStopped : Status::kStalled;
}

Reason Inactive(const GroupFacts& group, const TopicFacts& topic) {
  if (!group.inactive || !topic.left) return std::nullopt;
  if (topic.lag->lost_offsets > 0) {
    return absl::StrCat("it has no members, and retention has overtaken its commits on ",
                        topic.lag->topic);
  }
  return absl::StrCat("it has no members and does not read ", topic.lag->topic,
                      OldestRecord(topic));
}

Reason DataLoss(const GroupFacts& /*group*/, const TopicFacts& topic) {
  const auto count = topic.lag->Flagged(Flag::kBehindLog);
  if (count == 0) return std::nullopt;
  return absl::StrCat("records were deleted before they were read from ", Partitions(count, topic));
}

Reason Stopped(const GroupFacts& group, const TopicFacts& topic) {
  const auto count = topic.lag->Flagged(Flag::kStalled) - topic.stalled_unread - topic.looping;
  if (count > 0 && IsNobodyThere(group, *topic.worst_wait)) {
    const char* members =
        group.has_members ? ", though members have just joined" : ", and no members";
    return NoCommit(group, count, topic) + members + OldestRecord(topic);
  }
  if (topic.stalled_unowned > 0)
    return NoCommit(group, topic.stalled_unowned, topic) + ", which no member owns" +
           OldestRecord(topic);
  if (topic.stalled_unread > 0)
    return "nobody reads " + Partitions(topic.stalled_unread, topic) + OldestRecord(topic);
  return std::nullopt;
}

Reason Stalled(const GroupFacts& group, const TopicFacts& topic) {
  const auto count = topic.lag->Flagged(Flag::kStalled);
  if (count == 0 || StuckRebalancing(group)) return std::nullopt;
  if (const auto& row = topic.worst_wait->left_behind) {
    return absl::StrCat("the record at ", Place(topic, row->partition, *row->committed),
                        " is not completed, though later ones are; a member holds it, or it is "
                        "delivered again and again",
                        OldestRecord(topic));
  }
  if (topic.looping == 0) return NoCommit(group, count, topic) + OldestRecord(topic);
  return "its commit keeps going back over the same records on " +
         Partitions(topic.looping, topic) + OldestRecord(topic);
}

Reason CrashLoop(const GroupFacts& group) {
  if (group.report->life.failed_starts == 0) return std::nullopt;
  return CrashLoopReason(group.report->life.failed_starts);
}

Reason Blocked(const GroupFacts& /*group*/, const TopicFacts& topic) {
  if (topic.blocked == 0 || !topic.lag->blocker) return std::nullopt;
  const std::string words = Describe(*topic.lag->blocker, topic);
  return topic.blocked == 1 ? words
                            : words + "; in all, " + Partitions(topic.blocked, topic) + " wait";
}

Reason NotReady(const GroupFacts& group) {
  if (group.report->state != GroupState::kNotReady) return std::nullopt;
  return WhyNotReady(group.report->membership.get());
}

Reason Rebalancing(const GroupFacts& group) {
  if (!StuckRebalancing(group)) return std::nullopt;
  return NotReady(group).value_or("it has been rebalancing for at least " +
                                  ReadableDuration(group.rebalancing_for));
}

Reason FallingBehind(const GroupFacts& group, const TopicFacts& topic) {
  const auto limit = group.settings->thresholds.behind_after;
  if (limit && topic.readable_seconds > Seconds(*limit)) {
    return absl::StrCat("it is more than ", ReadableDuration(*limit), " behind on ",
                        topic.lag->topic);
  }
  if (topic.direction != Trend::Direction::kLosingGround || !topic.lag->lag_sum)
    return std::nullopt;
  return absl::StrCat("it reads ", topic.lag->topic, " more slowly than it is written",
                      OldestRecord(topic));
}

Reason CommitsUnknown(const GroupFacts& group) {
  if (group.commits_fresh) return std::nullopt;
  return "its commits could not be read";
}

Reason LagUntold(const GroupFacts& /*group*/, const TopicFacts& topic) {
  if (topic.lag_untold == 0) return std::nullopt;
  return "the broker does not tell its lag on " + Partitions(topic.lag_untold, topic);
}

Reason EndsUnknown(const GroupFacts& /*group*/, const TopicFacts& topic) {
  const auto count = topic.lag->Flagged(Flag::kUnknown);
  if (count == 0) return std::nullopt;
  return "the end could not be read of " + Partitions(count, topic);
}

Reason AheadOfLog(const GroupFacts& /*group*/, const TopicFacts& topic) {
  const auto count = topic.lag->Flagged(Flag::kAheadOfLog);
  if (count == 0) return std::nullopt;
  return "its commit is past the end of " + Partitions(count, topic);
}

Reason Uncommitted(const GroupFacts& group, const TopicFacts& topic) {
  if (topic.has_records && !group.report->lag_sum)
    return absl::StrCat("it reads ", topic.lag->topic, " but has not committed");
  if (topic.earlier_records > 0)
    return "there are records and no commit on " + Partitions(topic.earlier_records, topic);
  return std::nullopt;
}

Reason NeedsTime(const GroupFacts& /*group*/, const TopicFacts& topic) {
  if (topic.lag->blocker)
    return "by its records' timestamps, " + Describe(*topic.lag->blocker, topic);
  if (topic.unread_waiting > 0)
    return "nobody has yet begun to read " + Partitions(topic.unread_waiting, topic);
  if (topic.undecided == 0 && topic.direction != Trend::Direction::kUnclear) return std::nullopt;
  return absl::StrCat("it has backlog on ", topic.lag->topic,
                      " and has not been watched for long enough to judge");
}

Reason RebalanceNeedsTime(const GroupFacts& group) {
  if (!group.rebalancing_since_first_seen || group.since_progress) return std::nullopt;
  return "it is rebalancing, and has not been watched for long enough to judge";
}

// Words the rule's reason for the worst topic that it applies to, and counts the others.
template <auto Rule>
Reason OnWorstTopic(const GroupFacts& group) {
  const auto rank = [](const TopicLag& lag) {
    return std::tie(lag.lost_offsets, lag.seconds, lag.lag_sum);
  };
  const TopicLag* worst = nullptr;
  Reason words;
  int others = -1;
  for (const TopicFacts& topic : group.topics) {
    Reason reason = Rule(group, topic);
    if (!reason) continue;
    ++others;
    if (worst != nullptr && rank(*topic.lag) <= rank(*worst)) continue;
    worst = topic.lag;
    words = std::move(reason);
  }
  if (others > 0)
    absl::StrAppend(&*words, " (and ", others, others == 1 ? " more topic)" : " more topics)");
  return words;
}

struct StatusRule {
  Status status;
  Reason (*reason)(const GroupFacts&);
  std::optional<Flag> unmeasured;
};

// The first that applies is the verdict.
constexpr StatusRule kRules[] = {
    {Status::kUnknown, CommitsUnknown, Flag::kUnknown},
    {Status::kInactive, OnWorstTopic<Inactive>},
    {Status::kDataLoss, OnWorstTopic<DataLoss>},
    {Status::kStopped, OnWorstTopic<Stopped>},
    {Status::kStalled, OnWorstTopic<Stalled>},
    {Status::kStalled, CrashLoop},
    {Status::kBlocked, OnWorstTopic<Blocked>},
    {Status::kRebalancing, Rebalancing},
    {Status::kFallingBehind, OnWorstTopic<FallingBehind>},
    {Status::kUnknown, NotReady},
    {Status::kUnknown, OnWorstTopic<LagUntold>, Flag::kUnknown},
    {Status::kUnknown, OnWorstTopic<EndsUnknown>, Flag::kUnknown},
    {Status::kUnknown, OnWorstTopic<NeedsTime>},
    {Status::kUnknown, RebalanceNeedsTime},
    {Status::kUnknown, OnWorstTopic<Uncommitted>, Flag::kUncommitted},
    {Status::kUnknown, OnWorstTopic<AheadOfLog>, Flag::kAheadOfLog},
};

}  // namespace

bool Wait::IsWorseThan(const Wait& other) const {
  const auto rank = [](const Wait& wait) {
    // A partition without an owner may have a longer grace period. Its wait must still rank above
    // shorter ones.
    return std::pair(wait.stalled || wait.ownerless, wait.MostSeconds());
  };
  return rank(*this) > rank(other);
}

Verdict Judge(const GroupFacts& group) {
  for (const StatusRule& rule : kRules) {
    Reason reason = rule.reason(group);
    if (!reason) continue;
    // Odd commits are no concern in a group that nobody runs.
    const bool in_use = group.report->life.usage != Usage::kNone;
    const bool matters = !group.inactive && (in_use || rule.unmeasured == Flag::kUnknown);
    return {rule.status, matters ? rule.unmeasured : std::nullopt, *reason};
  }
  return {};
}

std::optional<Standstill> FindStandstill(const GroupFacts& group, Duration shortest) {
  const Wait* worst = nullptr;
  OffsetCount lag = 0;
  for (const TopicFacts& topic : group.topics) {
    lag = std::max(lag, topic.standing_lag);
    if (topic.worst_wait && (worst == nullptr || topic.worst_wait->IsWorseThan(*worst)))
      worst = &*topic.worst_wait;
  }
  if (worst == nullptr || (worst->length < shortest && !worst->stalled)) return std::nullopt;
  return Standstill{.status = LeadsTo(group, *worst),
                    .length = worst->length,
                    .grace = worst->grace,
                    .inherited_seconds = worst->inherited_seconds,
                    .lag = lag};
}

std::string CrashLoopReason(std::int32_t failed_starts) {
  return absl::StrCat("its members have come and gone ", failed_starts, " times without a commit");
}

}  // namespace lagwatch::lag
