#include "diagnosis/group_case.h"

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

// Owners and counts change under a cause that stands, so they are added to it afresh in each poll.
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
    AddWords(diagnosis, "; it needs ", CountText(*group.consumers_needed, "member"),
                    " and has ", members);
  }
  return diagnosis;
}

}  // namespace

void GroupCase::Examine(GroupReport& group, const ClusterWrites& writes, Moment now) {
  readers_.Note(group, writes, now.steady, *timing_);
  const Visit visit{group, writes, now, Paces(group, now.steady)};
  if (!visit.paces.empty()) baseline_.Change().Follow(group, visit.paces, writes, now, *timing_);
  FollowCommits(visit);
  FollowRebalances(visit);
  examined_ = now.steady;

  group.consumers_needed = Size(visit);
  if (IsTrouble(group.status)) {
    group.diagnosis = Diagnose(visit);
  } else {
    trouble_.Reset();
  }
  assert(IsTrouble(group.status) == (group.diagnosis != nullptr));
}

std::vector<Pace> GroupCase::Paces(const GroupReport& group, Instant now) const {
  std::vector<Pace> paces;
  paces.reserve(readers_.All().size());
  for (const Reader& reader : readers_.All()) {
    if (reader.Partitions() == 0) continue;
    const auto pace = reader.GetPace(now, *timing_, group.status == Status::kFallingBehind);
    if (!pace) return {};
    paces.push_back(*pace);
  }
  return paces;
}

const PaceFacts& GroupCase::Facts(const Visit& visit) const {
  if (!visit.pace_facts) {
    visit.pace_facts =
        GatherPaceFacts(visit.group, readers_, visit.writes, *baseline_, visit.now, *timing_);
  }
  return *visit.pace_facts;
}

Duration GroupCase::Grace(const GroupReport& group) const {
  return group.standstill ? group.standstill->grace : timing_->stall_after;
}

void GroupCase::FollowCommits(const Visit& visit) {
  const GroupReport& group = visit.group;
  const auto& standstill = group.standstill;
  const bool nears_stall =
      standstill && (standstill->inherited_seconds || standstill->length >= standstill->grace / 2);
  const bool stalled = AnyFlagged(group, Flag::kStalled);
  if (group.status == Status::kInactive || (IsFresh(group) && !nears_stall && !stalled)) {
    commits_.Reset();
    return;
  }
  if (commits_ || nears_stall || stalled) commits_.Change().Note(group, visit.now, Grace(group));
}

void GroupCase::FollowRebalances(const Visit& visit) {
  const double rebalancing = visit.group.state == GroupState::kRebalancing ? 1 : 0;
  const Duration elapsed = visit.now.steady - examined_.Or(visit.now.steady);
  const double weight = std::min(1.0, Seconds(elapsed) / Seconds(2 * timing_->window));
  rebalancing_share_ += weight * (rebalancing - rebalancing_share_);
}

Maybe<std::int32_t> GroupCase::Size(const Visit& visit) {
  const GroupReport& group = visit.group;
  const bool scalable = group.protocol != kNoProtocol && group.membership &&
                        group.membership->assigns_partitions && group.status != Status::kInactive;
  if (!scalable || group.state == GroupState::kUnknown || !IsFresh(group)) return std::nullopt;

  SizingFacts facts{.members = static_cast<std::int32_t>(group.membership->members.size()),
                    .shares = group.protocol == kShareProtocol,
                    .has_backlog = AnyBacklog(group),
                    .paces = visit.paces};
  facts.idle_members = facts.shares ? 0 : group.idle_members.Or(0);
  for (const TopicLag& topic : Judged(group)) {
    const TopicWrites* written = visit.writes.Find(topic.topic);
    if (written == nullptr) return std::nullopt;
    facts.load.Add(written->GetLoad());
  }
  if (facts.load.partitions == 0) return std::nullopt;

  using enum SizingFacts::Situation;
  if (facts.members == 0) {
    facts.situation = kNoMembers;
  } else if (IsHindered(visit)) {
    facts.situation = kHindered;
  } else if (!visit.paces.empty()) {
    facts.situation = kMeasured;
  }
  return sizing_.Note(facts, visit.now.steady, *timing_);
}

// The status comes too late for this: by then an autoscaler would have acted.
bool GroupCase::IsHindered(const Visit& visit) const {
  const GroupReport& group = visit.group;
  if (group.status == Status::kBlocked || group.status == Status::kRebalancing) return true;
  if (group.state == GroupState::kNotReady || HasStandingCommit(group, readers_, *timing_))
    return true;
  if (visit.paces.empty()) return AnyFlagged(group, Flag::kStalled);
  const auto strains = [&](const Pace& pace) {
    return pace.course == Pace::Course::kLosing || IsPressed(pace, *timing_);
  };
  if (std::ranges::none_of(visit.paces, strains)) return false;
  return IsHeldUp(group, timing_->window) || !WouldMembersHelp(Facts(visit));
}

std::shared_ptr<const Diagnosis> GroupCase::Diagnose(const Visit& visit) {
  const GroupReport& group = visit.group;
  Trouble& trouble = trouble_.Change();
  // A passing rebalance hides the owners, and an outage everything.
  const bool hidden = !IsFresh(group) || (group.state == GroupState::kRebalancing &&
                                          group.status != Status::kRebalancing);
  const bool explained = trouble.last && trouble.last->cause != Cause::kUndetermined;
  if (hidden && explained && trouble.status == group.status) return trouble.last;

  const Diagnosis& steady =
      trouble.steadier.Note(Explain(visit), group, visit.now.steady, *timing_);
  trouble.status = group.status;
  Diagnosis completed = Completed(steady, group);
  if (!trouble.last || *trouble.last != completed)
    trouble.last = std::make_shared<const Diagnosis>(std::move(completed));
  return trouble.last;
}

Diagnosis GroupCase::Explain(const Visit& visit) const {
  const GroupReport& group = visit.group;
  if (auto found = ExplainFromReport(group, visit.now.wall)) return *std::move(found);
  if (group.state == GroupState::kRebalancing && group.status != Status::kStopped) {
    return RebalanceStorm(visit).value_or(
        Diagnosis{.text = "it is in a rebalance, which hides who reads what"});
  }
  if (commits_) {
    const std::vector<Progress> partitions = commits_->Look(group, visit.now, Grace(group));
    auto found = ExplainStall(group, partitions, visit.now.wall);
    if (found && !StarvesItsPartitions(group, readers_, partitions, visit.now.steady, *timing_))
      return *std::move(found);
  }
  if (auto found = RebalanceStorm(visit)) return *std::move(found);
  if (group.state == GroupState::kEmpty && group.protocol != kNoProtocol && visit.paces.empty())
    return {.cause = Cause::kNoMembers, .text = "it has no members"};
  // A commit that stands looks like slow reading until it is called a stall.
  if (!AnyFlagged(group, Flag::kStalled) && HasStandingCommit(group, readers_, *timing_)) {
    return {.text = "some commit has stood still for " +
                    ReadableDuration(group.standstill->length) + ", which is not yet a stall"};
  }
  return ExplainPace(Facts(visit));
}

std::optional<Diagnosis> GroupCase::RebalanceStorm(const Visit& visit) const {
  const auto& rebalances = visit.group.recent_rebalances;
  if (!rebalances || rebalancing_share_ < kStormShare) return std::nullopt;
  const Duration span = timing_->window * 5 / 2;
  std::int64_t count = 0;
  for (const Rebalance& rebalance : *rebalances)
    count += visit.now.wall - rebalance.time <= span ? rebalance.count : 0;
  if (count < kStormRebalances) return std::nullopt;
  return Diagnosis{
      .cause = Cause::kRebalancing,
      .text = absl::StrCat("it has rebalanced ", CountText(count, "time"), " in ",
                           ReadableDuration(span), ", which takes about ",
                           10 * std::lround(10 * rebalancing_share_), "% of its time")};
}

}  // namespace lagwatch::diagnosis
