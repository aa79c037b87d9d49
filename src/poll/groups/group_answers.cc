#include "poll/groups/group_answers.h"

#include <absl/strings/match.h>

#include <algorithm>

#include "kafka/protocol/members.h"
#include "model/text.h"
#include "poll/groups/streams_tasks.h"

namespace lagwatch::poll {
namespace {

using kafka::Error;

template <typename T, typename Key>
void SortWithoutRepeats(std::vector<T>& items, Key key) {
  if (std::ranges::adjacent_find(items, std::greater_equal(), key) == items.end()) return;
  std::ranges::sort(items, {}, key);
  const auto repeats = std::ranges::unique(items, {}, key);
  items.erase(repeats.begin(), repeats.end());
}

template <typename Group>
Error ErrorOf(const Group& group) {
  const bool dead = group.error == Error::kNone && group.state == "Dead";
  return dead ? Error::kGroupIdNotFound : group.error;
}

template <typename Described>
kafka::Result<GroupDescription> DescriptionWithEpoch(kafka::GroupWithEpoch<Described>& group,
                                                     std::string_view protocol) {
  if (const Error error = ErrorOf(group); error != Error::kNone) return std::unexpected(error);
  GroupDescription description{.protocol = std::string(protocol), .epoch = group.epoch};
  Membership& membership = description.membership;
  membership.state = ToGroupState(group.state);
  membership.shares_partitions = protocol == kShareProtocol;
  membership.members.reserve(group.members.size());
  for (auto& described : group.members) {
    Member& member = membership.members.emplace_back(kafka::ToMember(described));
    member.assignments = kafka::ToAssignments(described.assignment.topics);
  }
  Sort(membership);
  return description;
}

TopicCommits ToShareTopic(kafka::DescribeShareGroupOffsets::Response::Topic described,
                          const Commits* earlier) {
  TopicCommits topic{.topic = ValidText(described.name), .share_topic_id = described.id};
  const TopicCommits* before = FindTopic(earlier, topic.topic);
  if (before != nullptr && before->share_topic_id != described.id) before = nullptr;
  SortWithoutRepeats(described.partitions,
                     &kafka::DescribeShareGroupOffsets::Response::Partition::index);
  std::vector<Commit> commits;
  for (const auto& [start, lag, index, error] : described.partitions) {
    if (index < 0 || IsNoSuchTopic(error) || IsDenied(error)) continue;
    if (error == Error::kNone && start >= 0) {
      commits.push_back({index, Offset{start}, lag});
      continue;
    }
    const Maybe<Offset> last_start = FindCommit(before, index);
    if (error == Error::kNone && !last_start) continue;  // Nothing has been acknowledged there yet.
    commits.push_back({index, last_start.Or(Offset{0})});
  }
  topic.commits = PackedRows<Commit>(commits);
  return topic;
}

}  // namespace

GroupState ToGroupState(std::string_view state) {
  if (state == "Empty") return GroupState::kEmpty;
  if (state == "Stable") return GroupState::kStable;
  if (state == "NotReady") return GroupState::kNotReady;
  // Before Kafka 1.0 CompletingRebalance was AwaitingSync.
  for (const std::string_view name :
       {"PreparingRebalance", "CompletingRebalance", "AwaitingSync", "Assigning", "Reconciling"}) {
    if (state == name) return GroupState::kRebalancing;
  }
  return GroupState::kUnknown;
}

std::string ToProtocol(std::string_view type, std::string_view protocol_type) {
  for (const std::string_view name : {kConsumerProtocol, kStreamsProtocol, kShareProtocol}) {
    if (absl::EqualsIgnoreCase(type, name)) return std::string(name);
  }
  if (protocol_type.empty()) return std::string(kNoProtocol);
  // A classic group's clients choose its protocol type. If one could pass for a share group, its
  // lag would be expected from the broker, and be unknown.
  if (protocol_type == "consumer" || protocol_type == kShareProtocol)
    return std::string(kClassicProtocol);
  return ValidText(protocol_type);
}

kafka::Result<Commits> ToCommits(const kafka::OffsetFetch::Response::Group& group) {
  if (group.error != Error::kNone) return std::unexpected(group.error);
  Commits commits;
  commits.reserve(group.topics.size());
  std::vector<Commit> rows;
  for (const auto& [name, partitions] : group.topics) {
    rows.clear();
    rows.reserve(partitions.size());
    for (const auto& [offset, index, error] : partitions) {
      if (error == Error::kNone) {
        if (offset >= 0 && index >= 0) rows.push_back({index, Offset{offset}});
      } else if (!IsNoSuchTopic(error) && !IsDenied(error)) {
        return std::unexpected(error);
      }
    }
    SortWithoutRepeats(rows, &Commit::partition);
    if (!rows.empty()) commits.push_back({ValidText(name), PackedRows<Commit>(rows)});
  }
  SortWithoutRepeats(commits, &TopicCommits::topic);
  return commits;
}

kafka::Result<Commits> ToCommits(const kafka::DescribeShareGroupOffsets::Response::Group& group,
                                 const Commits* earlier) {
  if (group.error != Error::kNone) return std::unexpected(group.error);
  Commits commits;
  for (const auto& described : group.topics) {
    TopicCommits topic = ToShareTopic(described, earlier);
    if (!topic.commits.empty()) commits.push_back(std::move(topic));
  }
  SortWithoutRepeats(commits, &TopicCommits::topic);
  return commits;
}

kafka::Result<GroupDescription> ToDescription(kafka::DescribeGroups::Response::Group& group) {
  if (const Error error = ErrorOf(group); error != Error::kNone) return std::unexpected(error);
  GroupDescription description{.protocol = ToProtocol("", group.protocol_type)};
  Membership& membership = description.membership;
  membership.state = ToGroupState(group.state);
  const bool are_consumers = group.protocol_type == "consumer" || group.protocol_type.empty();
  membership.members.reserve(group.members.size());
  for (const auto& described : group.members) {
    Member& member = membership.members.emplace_back(kafka::ToMember(described));
    if (!are_consumers) continue;
    auto assignments = kafka::DecodeAssignments(described.assignment.data);
    if (assignments) member.assignments = std::move(*assignments);
    if (!assignments) description.assignment_undecodable = true;
  }
  // With one member's share unknown, no partition can be called unowned, nor any member idle.
  membership.assigns_partitions = are_consumers && !description.assignment_undecodable;
  Sort(membership);
  return description;
}

kafka::Result<GroupDescription> ToDescription(
    kafka::ConsumerGroupDescribe::Response::Group& group) {
  return DescriptionWithEpoch(group, kConsumerProtocol);
}

kafka::Result<GroupDescription> ToDescription(kafka::ShareGroupDescribe::Response::Group& group) {
  return DescriptionWithEpoch(group, kShareProtocol);
}

kafka::Result<GroupDescription> ToDescription(kafka::StreamsGroupDescribe::Response::Group& group,
                                              std::size_t& room) {
  if (const Error error = ErrorOf(group); error != Error::kNone) return std::unexpected(error);
  return ToMembership(group, ToGroupState(group.state), room).transform([&](Membership membership) {
    return GroupDescription{std::string(kStreamsProtocol), std::move(membership), group.epoch};
  });
}

}  // namespace lagwatch::poll
