#include "diagnosis/group_diagnostician.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <cassert>
#include <cmath>

#include "diagnosis/overload.h"
#include "diagnosis/pace_rules.h"
#include "diagnosis/report_facts.h"
#include "diagnosis/stall_rules.h"
#include "diagnosis/wording.h"
#include "model/sorted.h"
#include "model/text.h"

namespace lagwatch::diagnosis {
namespace {

// A rolling deployment has as many rebalances as a storm, but they take little of the time.
constexpr int kStormRebalances = 3;
constexpr double kStormShare = 0.25;

const Member* OwnerOf(const GroupReport& group, const Diagnosis& diagnosis) {
  const TopicLag* topic = FindSorted(group.topics, diagnosis.topic, &TopicLag::topic);
  if (topic == nullptr || !diagnosis.partition) return nullptr;
  const std::optional<PartitionLag> row = topic->partitions.Find(*diagnosis.partition);
  return row && row->owner ? &group.membership->members[*row->owner] : nullptr;
}

// Adds the culprit's owner and the number of members needed. These can change while the cause stays
// the same, so they are added afresh in each poll.
Diagnosis Completed(Diagnosis diagnosis, const GroupReport& group) {
  // A transaction is its producer's fault.
  const Member* owner =
      diagnosis.cause == Cause::kOpenTransaction ? nullptr : OwnerOf(group, diagnosis);
  if (owner != nullptr) {
    Blame(*owner, diagnosis);
    AddWords(diagnosis, "; its owner is ", MemberText(*owner));
  }
  const bool members_may_help = diagnosis.cause == Cause::kProducerSurge ||
                                diagnosis.cause == Cause::kSlowGroup ||
                                diagnosis.cause == Cause::kUndetermined;
  const auto members = group.membership ? std::ssize(group.membership->members) : 0;
  if (members_may_help && members > 0 && group.consumers_needed.Or(0) > members) {
    AddWords(diagnosis, "; it needs ", CountText(*group.consumers_needed, "member"), " and has ",
             members);
  }
  return diagnosis;
}

}  // namespace

void GroupDiagnostician::Examine(GroupReport& group, const ClusterWrites& writes, Moment now) {
  consumers_.Note(group, writes, now.steady, *timing_);
  const PollFacts poll{group, writes, now, Paces(group, now.steady)};
  if (!poll.paces.empty()) baseline_.Change().Follow(group, poll.paces, writes, now, *timing_);
  FollowCommits(poll);
  FollowRebalances(poll);
  examined_ = now.steady;

  group.consumers_needed = Size(poll);
  if (IsTrouble(group.status)) {
    group.diagnosis = Diagnose(poll);
  } else {
    trouble_.Reset();
  }
  assert(IsTrouble(group.status) == (group.diagnosis != nullptr));
}

std::vector<Pace> GroupDiagnostician::Paces(const GroupReport& group, Instant now) const {
  std::vector<Pace> paces;
  paces.reserve(consumers_.All().size());
  for (const Consumer& consumer : consumers_.All()) {
    if (consumer.Partitions() == 0) continue;
    const auto pace = consumer.GetPace(now, *timing_, group.status == Status::kFallingBehind);
    if (!pace) return {};
    paces.push_back(*pace);
  }
  return paces;
}

const PaceFacts& GroupDiagnostician::Facts(const PollFacts& poll) const {
  if (!poll.pace_facts) {
    poll.pace_facts =
        GatherPaceFacts(poll.group, consumers_, poll.writes, *baseline_, poll.now, *timing_);
  }
  return *poll.pace_facts;
}

Duration GroupDiagnostician::Grace(const GroupReport& group) const {
  return group.standstill ? group.standstill->grace : timing_->stall_after;
}

void GroupDiagnostician::FollowCommits(const PollFacts& poll) {
  const GroupReport& group = poll.group;
  const auto& standstill = group.standstill;
  const bool nears_stall =
      standstill && (standstill->inherited_seconds || standstill->length >= standstill->grace / 2);
  const bool stalled = AnyFlagged(group, Flag::kStalled);
  if (group.status == Status::kInactive || (IsFresh(group) && !nears_stall && !stalled)) {
    commits_.Reset();
    return;
  }
  if (commits_ || nears_stall || stalled) commits_.Change().Note(group, poll.now, Grace(group));
}

void GroupDiagnostician::FollowRebalances(const PollFacts& poll) {
  const double rebalancing = poll.group.state == GroupState::kRebalancing ? 1 : 0;
  const Duration elapsed = poll.now.steady - examined_.Or(poll.now.steady);
  const double weight = std::min(1.0, Seconds(elapsed) / Seconds(2 * timing_->window));
  rebalancing_share_ += weight * (rebalancing - rebalancing_share_);
}

Maybe<std::int32_t> GroupDiagnostician::Size(const PollFacts& poll) {
  const GroupReport& group = poll.group;
  const bool scalable = group.protocol != kNoProtocol && group.membership &&
                        group.membership->assigns_partitions && group.status != Status::kInactive;
  if (!scalable || group.state == GroupState::kUnknown || !IsFresh(group)) return std::nullopt;

  SizingFacts facts{.members = static_cast<std::int32_t>(group.membership->members.size()),
                    .shares = group.protocol == kShareProtocol,
                    .has_backlog = AnyBacklog(group),
                    .paces = poll.paces};
  facts.idle_members = facts.shares ? 0 : group.idle_members.Or(0);
  for (const TopicLag& topic : Judged(group)) {
    const TopicWrites* written = poll.writes.Find(topic.topic);
    if (written == nullptr) return std::nullopt;
    facts.load.Add(written->GetLoad());
  }
  if (facts.load.partitions == 0) return std::nullopt;

  using enum SizingFacts::Situation;
  if (facts.members == 0) {
    facts.situation = kNoMembers;
  } else if (IsHindered(poll)) {
    facts.situation = kHindered;
  } else if (!poll.paces.empty()) {
    facts.situation = kMeasured;
  }
  return sizing_.Note(facts, poll.now.steady, *timing_);
}

// Whether the group is held up by something that more members would not mend. This does not wait
// for the status to say so, because by then an autoscaler would have added members.
bool GroupDiagnostician::IsHindered(const PollFacts& poll) const {
  const GroupReport& group = poll.group;
  if (group.status == Status::kBlocked || group.status == Status::kRebalancing) return true;
  if (group.state == GroupState::kNotReady || HasStandingCommit(group, consumers_, *timing_))
    return true;
  if (poll.paces.empty()) return AnyFlagged(group, Flag::kStalled);
  const auto strains = [&](const Pace& pace) {
    return pace.direction == Pace::Direction::kLosing || IsPressed(pace, *timing_);
  };
  if (std::ranges::none_of(poll.paces, strains)) return false;
  return IsHeldUp(group, timing_->window) || !WouldMembersHelp(Facts(poll));
}

std::shared_ptr<const Diagnosis> GroupDiagnostician::Diagnose(const PollFacts& poll) {
  const GroupReport& group = poll.group;
  Trouble& trouble = trouble_.Change();
  // Keep the last diagnosis while a short rebalance hides the partitions' owners, or an outage
  // hides everything.
  const bool hidden = !IsFresh(group) || (group.state == GroupState::kRebalancing &&
                                          group.status != Status::kRebalancing);
  const bool explained = trouble.last && trouble.last->cause != Cause::kUndetermined;
  if (hidden && explained && trouble.status == group.status) return trouble.last;

  const Diagnosis& steady = trouble.debouncer.Note(Explain(poll), group, poll.now.steady, *timing_);
  trouble.status = group.status;
  Diagnosis completed = Completed(steady, group);
  if (!trouble.last || *trouble.last != completed)
    trouble.last = std::make_shared<const Diagnosis>(std::move(completed));
  return trouble.last;
}

Diagnosis GroupDiagnostician::Explain(const PollFacts& poll) const {
  const GroupReport& group = poll.group;
  if (auto found = ExplainFromReport(group, poll.now.wall)) return *std::move(found);
  if (group.state == GroupState::kRebalancing && group.status != Status::kStopped) {
    return RebalanceStorm(poll).value_or(
        Diagnosis{.text = "it is in a rebalance, which hides who reads what"});
  }
  if (commits_) {
    const std::vector<CommitProgress> partitions =
        commits_->ListProgress(group, poll.now, Grace(group));
    auto found = ExplainStall(group, partitions, poll.now.wall);
    if (found && !StarvesItsPartitions(group, consumers_, partitions, poll.now.steady, *timing_))
      return *std::move(found);
  }
  if (auto found = RebalanceStorm(poll)) return *std::move(found);
  if (group.state == GroupState::kEmpty && group.protocol != kNoProtocol && poll.paces.empty())
    return {.cause = Cause::kNoMembers, .text = "it has no members"};
  // A commit that has stopped, but not yet for long enough to be a stall, would be mistaken for
  // slow reading.
  if (!AnyFlagged(group, Flag::kStalled) && HasStandingCommit(group, consumers_, *timing_)) {
    return {.text = "some commit has stood still for " +
                    ReadableDuration(group.standstill->length) + ", which is not yet a stall"};
  }
  return ExplainPace(Facts(poll));
}

std::optional<Diagnosis> GroupDiagnostician::RebalanceStorm(const PollFacts& poll) const {
  const auto& rebalances = poll.group.recent_rebalances;
  if (!rebalances || rebalancing_share_ < kStormShare) return std::nullopt;
  const Duration span = timing_->window * 5 / 2;
  std::int64_t count = 0;
  for (const Rebalance& rebalance : *rebalances)
    count += poll.now.wall - rebalance.time <= span ? rebalance.count : 0;
  if (count < kStormRebalances) return std::nullopt;
  return Diagnosis{
      .cause = Cause::kRebalancing,
      .text = absl::StrCat("it has rebalanced ", CountText(count, "time"), " in ",
                           ReadableDuration(span), ", which takes about ",
                           10 * std::lround(10 * rebalancing_share_), "% of its time")};
}

}  // namespace lagwatch::diagnosis
