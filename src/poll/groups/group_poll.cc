#include "poll/groups/group_poll.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <ranges>
#include <unordered_set>
#include <utility>

#include "log/log.h"

namespace lagwatch::poll {
namespace {

using kafka::Error;
using TrustState = CoordinatorTrust::State;

constexpr Right kDescribeGroup{"Describe", "group", "this group is not reported"};
constexpr Right kDescribeMembers{"Describe on every topic it reads", "group",
                                 "its members are not reported"};

constexpr std::size_t kCommitsOfNewGroup = 100;  // A guess, to size its first batch.
// In a cluster that is listed, a search only confirms a deletion, and it asks every broker.
constexpr int kIntervalsBetweenSearches = 3;

const std::shared_ptr<const Membership>& NoMembers() {
  static const auto empty = std::make_shared<const Membership>(GroupState::kEmpty);
  return empty;
}

// A streams group's tasks and topology can name partitions and topics that do not exist.
void FitToTopics(Membership& membership, const TopicReader& topics) {
  std::erase_if(membership.missing_topics,
                [&](const std::string& topic) { return !topics.IsGone(topic); });
  for (Member& member : membership.members) {
    for (Assignment& owned : member.assignments) {
      const Maybe<PartitionId> count = topics.PartitionCount(owned.topic);
      if (count) std::erase_if(owned.partitions, [&](PartitionId id) { return id >= *count; });
    }
    std::erase_if(member.assignments,
                  [](const Assignment& owned) { return owned.partitions.empty(); });
  }
}

// Whether `differs(before, after)` for the offsets of some partition that both have.
template <typename Compare>
bool AnyCommit(const Commits& before, const Commits& after, Compare differs) {
  for (const TopicCommits& topic : after) {
    const TopicCommits* old = FindTopic(&before, topic.topic);
    for (const Commit& commit : topic.commits) {
      const Maybe<Offset> same = FindCommit(old, commit.partition);
      if (same && differs(*same, commit.offset)) return true;
    }
  }
  return false;
}

// A rebalance that is under way has left no record yet.
bool HasSettledAnew(const Membership* before, const Membership* after) {
  return before != nullptr && after != nullptr && before != after &&
         !AwaitsAssignment(after->state) && before->members != after->members;
}

}  // namespace

GroupPoll::GroupPoll(const PollContext& poll, GroupDirectory& directory, const KnownTopics& topics,
                     Discovery discovery)
    : poll_(poll),
      directory_(directory),
      topics_(topics),
      listed_all_(std::move(discovery.listed_all)),
      selection_(
          directory.Select(poll.settings.scope, topics, std::move(discovery.groups), poll.Now())),
      began_(poll.Now()) {}

GroupPoll::Result GroupPoll::Read(TopicReader& topics) && {
  CheckNewCoordinators(topics);
  ReadAll();
  const TopicNames late_topics = topics.AddGroupsTopics(TopicsRead());
  if (!late_topics.empty()) {
    ReadAgain(late_topics);
    topics.AddGroupsTopics(TopicsRead());
  }

  Result result{.dropped = selection_.dropped};
  result.candidates.reserve(answers_.size());
  for (const auto [group, answer] : std::views::zip(selection_.groups, answers_)) {
    if (answer.description && answer.kind == GroupKind::kStreams)
      FitToTopics((*answer.description)->membership, topics);
    AddToResult(group, answer, result);
  }
  return result;
}

GroupQuery GroupPoll::QueryFor(const WatchedGroup& group) const {
  const KnownGroup& known = group.entry->second;
  GroupQuery query{.id = known.id, .may_search = false};
  if (began_ < known.backoffs->commits.retry_at) return query;

  query.likeliest = topics_.OffsetsLeader(known.log_partition);
  query.coordinator =
      poll_.Client().CanAsk(known.coordinator) ? known.coordinator : query.likeliest;
  query.may_search = group.listed || began_ >= known.backoffs->next_search;
  query.describe = NeedsDescribing(group);
  query.kind = KindOf(known.protocol);
  query.last_commits = known.commits.get();
  query.last_epoch = known.epoch;
  query.goes_last = known.holds_up_others;
  query.last_answered = known.last_answered;
  query.expected_commits = known.commits ? CountCommits(*known.commits) : kCommitsOfNewGroup;
  // In a batch of its own, so that finding it again costs one huge answer and not several.
  if (known.backoffs->commits.error == Error::kAnswerTooLarge ||
      known.backoffs->members.error == Error::kAnswerTooLarge)
    query.expected_commits = std::numeric_limits<std::size_t>::max();
  return query;
}

bool GroupPoll::NeedsDescribing(const WatchedGroup& group) const {
  const KnownGroup& known = group.entry->second;
  if (began_ < known.backoffs->members.retry_at) return false;
  // An empty group's epoch shows the members that came and went between two polls.
  return group.listed_state != GroupState::kEmpty || KindOf(known.protocol) != GroupKind::kClassic;
}

// If some group is about to be answered for by a broker that is not yet believed, asks for the ends
// of __consumer_offsets, which show whether it has caught up.
void GroupPoll::CheckNewCoordinators(TopicReader& topics) {
  const auto has_moved = [&](const WatchedGroup& group) {
    const KnownGroup& known = group.entry->second;
    if (known.trust.state != TrustState::kBelieved)
      return known.trust.state == TrustState::kCatchingUp;
    const Maybe<BrokerId> expected =
        group.listed ? known.coordinator : topics_.OffsetsLeader(known.log_partition);
    return expected && !known.trust.Believes(TermOf(known, *expected));
  };
  if (std::ranges::none_of(selection_.groups, has_moved)) return;
  std::vector<PartitionId> partitions(topics_.OffsetsPartitions());
  std::ranges::iota(partitions, 0);
  log_ends_ = topics.ReadOffsetsTopicEnds(partitions);
}

void GroupPoll::ReadAll() {
  std::vector<GroupQuery> queries;
  queries.reserve(selection_.groups.size());
  for (const WatchedGroup& group : selection_.groups) queries.push_back(QueryFor(group));
  answers_ = ReadGroups(poll_, queries, poll_.StepDeadline(2.0 / 3));
}

// Commits on `late_topics` were read ahead of those topics' starts, so they could show records as
// lost that were read in between.
void GroupPoll::ReadAgain(const TopicNames& late_topics) {
  const auto is_late = [&](const TopicCommits& topic) { return late_topics.contains(topic.topic); };
  std::vector<GroupQuery> queries;
  std::vector<GroupAnswer*> early;
  for (std::size_t i = 0; i < answers_.size(); ++i) {
    GroupAnswer& answer = answers_[i];
    if (!answer.commits || std::ranges::none_of(**answer.commits, is_late)) continue;
    const KnownGroup& known = selection_.groups[i].entry->second;
    queries.push_back({.id = known.id,
                       .coordinator = answer.coordinator,
                       .may_search = false,
                       .kind = answer.kind ? answer.kind : KindOf(known.protocol),
                       .last_commits = answer.commits->get(),
                       .expected_commits = CountCommits(**answer.commits)});
    early.push_back(&answer);
  }
  std::vector<GroupAnswer> again = ReadGroups(poll_, queries, poll_.StepDeadline(0.5));
  for (std::size_t i = 0; i < again.size(); ++i) {
    early[i]->commits = std::move(again[i].commits);
    early[i]->asked = again[i].asked;
  }
}

// By this poll's answers, and by what was last believed: that may be all there is to show.
TopicNames GroupPoll::TopicsRead() const {
  std::unordered_set<std::string_view> names;
  const auto add = [&](std::string_view topic) { names.insert(topic); };
  for (std::size_t i = 0; i < answers_.size(); ++i) {
    const KnownGroup& known = selection_.groups[i].entry->second;
    const GroupAnswer& answer = answers_[i];
    if (answer.commits) ForEachTopic(answer.commits->get(), nullptr, add);
    if (answer.description) ForEachTopic(nullptr, &(*answer.description)->membership, add);
    const bool believed =
        answer.commits && known.trust.Believes(TermOf(known, *answer.coordinator));
    if (!believed) ForEachTopic(known.commits.get(), nullptr, add);
    if (!believed || !answer.description) ForEachTopic(nullptr, known.membership.get(), add);
  }
  TopicNames sorted;
  for (const std::string_view name : names) sorted.emplace(name);
  return sorted;
}

void GroupPoll::AddToResult(const WatchedGroup& group, GroupAnswer& answer, Result& result) {
  auto& [name, known] = *group.entry;
  if (known.backoffs) known.backoffs.Change().left_out_until = Instant::min();
  if (answer.held_up_others) known.last_answered = poll_.Now();
  if (answer.held_up_others || answer.commits) known.holds_up_others = answer.held_up_others;
  if (answer.kind && answer.kind != KindOf(known.protocol))
    known.protocol = InternedString(ProtocolOf(*answer.kind));
  NoteRefusals(*group.entry, answer);
  if (answer.searched && !answer.commits && poll_.ListsCluster())
    known.backoffs.Change().next_search =
        began_ + (kIntervalsBetweenSearches * poll_.settings.poll.interval);
  const bool believed = Believe(known, answer);
  const bool hidden = poll_.ListsCluster() && IsDenied(known.backoffs->commits.error);
  const bool gone = believed ? IsGone(group, answer) : CannotExistYet(known, answer);
  if (!group.listed && (hidden || gone)) {
    if (!poll_.ListsCluster()) result.absent.emplace_back(name);
    directory_.Forget(group.entry);
    return;
  }
  if (hidden) return;

  GroupSample sample{.name = name, .state = group.listed_state};
  if (believed) TakeAnswer(group, answer, sample, result);
  sample.protocol = known.protocol;
  const bool has_members =
      sample.membership ? !sample.membership->members.empty() : HasMembers(sample.state);
  result.candidates.push_back({std::move(sample), known.commits.get(), has_members});
  result.entries.push_back(group.entry);
}

void GroupPoll::NoteRefusals(KnownGroups::value_type& group, const GroupAnswer& answer) const {
  auto& [name, known] = group;
  const auto note = [&](const auto& outcome, const Right& right, const kafka::Api& request,
                        Refusal Backoffs::* refusal) {
    if (outcome && known.backoffs) known.backoffs.Change().*refusal = {};
    if (outcome || (!IsDenied(outcome.error()) && outcome.error() != Error::kAnswerTooLarge))
      return;
    known.backoffs.Change().*
        refusal = {outcome.error(), began_ + RetryBackoff(poll_.settings.poll)};
    if (IsDenied(outcome.error())) {
      poll_.errors.ReportDenied(right, name.ToString());
      return;
    }
    poll_.errors.Count(request.name, Name(outcome.error()));
    log::Warn(
        "a group's answer is too large; exclude the group, or raise receive.message.max.bytes",
        {{"cluster", poll_.errors.Cluster()},
         {"group", name.ToString()},
         {"request", std::string(request.name)}});
  };
  const GroupKind kind = KindOf(known.protocol).value_or(GroupKind::kClassic);
  note(
      answer.commits, kDescribeGroup,
      kind == GroupKind::kShare ? kafka::DescribeShareGroupOffsets::kApi : kafka::OffsetFetch::kApi,
      &Backoffs::commits);
  if (!answer.commits) return;
  note(answer.description, kDescribeMembers, RequestThatDescribes(kind), &Backoffs::members);
}

CoordinatorTerm GroupPoll::TermOf(const KnownGroup& known, BrokerId broker) const {
  if (topics_.OffsetsLeader(known.log_partition) != broker) return {broker};
  return {broker, topics_.offsets_topic->leader_epochs.at(known.log_partition)};
}

bool GroupPoll::Believe(KnownGroup& known, const GroupAnswer& answer) const {
  if (!answer.commits) return false;
  const BrokerId broker = *answer.coordinator;
  known.coordinator = broker;
  known.last_answered = answer.asked;
  CoordinatorEvidence evidence{.term = TermOf(known, broker), .time = answer.asked};
  if (!known.trust.Believes(evidence.term)) {
    evidence.log = LogEvidence(known, broker);
    evidence.goes_back =
        known.commits && AnyCommit(*known.commits, **answer.commits, std::greater());
  }
  known.trust = Next(known.trust, evidence);
  return known.trust.state == TrustState::kBelieved;
}

CoordinatorEvidence::Log GroupPoll::LogEvidence(const KnownGroup& known, BrokerId broker) const {
  using enum CoordinatorEvidence::Log;
  if (!topics_.offsets_topic) return kUnknown;
  if (topics_.OffsetsLeader(known.log_partition) == broker)
    return log_ends_.contains(known.log_partition) ? kCaughtUp : kBehind;
  bool leads_any = false;
  for (PartitionId id = 0; id < topics_.OffsetsPartitions(); ++id) {
    if (topics_.OffsetsLeader(id) != broker) continue;
    if (!log_ends_.contains(id)) return kBehind;
    leads_any = true;
  }
  return leads_any ? kUnknown : kBehind;
}

// For a group that no broker listed, and an answer that is believed.
bool GroupPoll::IsGone(const WatchedGroup& group, const GroupAnswer& answer) const {
  if (!(*answer.commits)->empty() || answer.description) return false;
  if (answer.description.error() == Error::kGroupIdNotFound) return true;
  // If no request could describe the group, it is gone once its own coordinator's complete listing
  // lacks it.
  const bool indescribable =
      !NeedsDescribing(group) || answer.description.error() == Error::kUnsupportedVersion;
  return indescribable && listed_all_.contains(*answer.coordinator);
}

// A new cluster has no coordinators, and so nobody to say that it lacks a group, until its first
// consumer makes it create __consumer_offsets.
bool GroupPoll::CannotExistYet(const KnownGroup& known, const GroupAnswer& answer) const {
  if (!topics_.offsets_topic_missing || known.commits || answer.commits) return false;
  const auto is_up = [](const auto& link) { return link.second.Health() == BrokerHealth::kUp; };
  const bool disowned =
      answer.commits.error() == Error::kTimedOut || IsMoved(answer.commits.error());
  return answer.searched && disowned && std::ranges::all_of(poll_.Client().Links(), is_up);
}

void GroupPoll::TakeAnswer(const WatchedGroup& group, GroupAnswer& answer, GroupSample& sample,
                           Result& result) const {
  KnownGroup& known = group.entry->second;
  const bool needs_record = known.coverage == LogCoverage::kAssumed && known.commits;
  // Keep the old object when nothing changed, so that later steps need only compare pointers.
  if (!known.commits || *known.commits != **answer.commits) {
    // A share group's progress is kept in another topic.
    if (needs_record && known.protocol != kShareProtocol &&
        AnyCommit(*known.commits, **answer.commits, std::not_equal_to()))
      result.changes.push_back({group.entry, known.commits_read});
    known.commits = std::move(*answer.commits);
  }
  known.commits_read = answer.asked;
  sample.commits = known.commits;
  sample.commits_read = answer.asked;

  const auto earlier_members = known.membership;
  TakeMembers(group, answer, sample);
  if (needs_record && HasSettledAnew(earlier_members.get(), sample.membership.get()))
    result.changes.push_back({group.entry, known.members_read});
  if (sample.membership) known.members_read = began_;
}

void GroupPoll::TakeMembers(const WatchedGroup& group, GroupAnswer& answer,
                            GroupSample& sample) const {
  KnownGroup& known = group.entry->second;
  if (answer.description) {
    GroupDescription& description = **answer.description;
    known.protocol = std::move(description.protocol);
    if (!known.membership || *known.membership != description.membership)
      known.membership = std::make_shared<const Membership>(std::move(description.membership));
    known.epoch = description.epoch;
    sample.epoch = description.epoch;
    if (description.assignment_undecodable) {
      log::Warn("a member's assignment cannot be decoded, so its partitions have no known owner",
                {{"cluster", poll_.errors.Cluster()}, {"group", sample.name.ToString()}});
    }
  } else if (answer.description.error() == Error::kGroupIdNotFound) {
    // It was deleted between the two requests.
    known.membership.reset();
    return;
  } else if (group.listed_state == GroupState::kEmpty &&
             KindOf(known.protocol) == GroupKind::kClassic) {
    known.membership = NoMembers();
  } else {
    return;
  }
  sample.membership = known.membership;
  sample.state = known.membership->state;
}

}  // namespace lagwatch::poll
