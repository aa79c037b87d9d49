#include "poll/groups/group_answers.h"

#include <absl/strings/match.h>

#include <algorithm>

#include "kafka/protocol/members.h"
#include "model/text.h"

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

}  // namespace

GroupState ToGroupState(std::string_view state) {
  if (state == "Empty") return GroupState::kEmpty;
  if (state == "Stable") return GroupState::kStable;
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
  return protocol_type == "consumer" ? std::string(kClassicProtocol) : ValidText(protocol_type);
}

kafka::Result<Commits> ToCommits(const kafka::OffsetFetch::Response::Group& group) {
  if (group.error != Error::kNone) return std::unexpected(group.error);
  Commits commits;
  commits.reserve(group.topics.size());
  for (const auto& [name, partitions] : group.topics) {
    TopicCommits topic{.topic = ValidText(name)};
    topic.commits.reserve(partitions.size());
    for (const auto& [offset, index, error] : partitions) {
      if (error == Error::kNone) {
        if (offset >= 0 && index >= 0) topic.commits.push_back({index, Offset{offset}});
      } else if (!IsNoSuchTopic(error) && !IsDenied(error)) {
        return std::unexpected(error);
      }
    }
    SortWithoutRepeats(topic.commits, &Commit::partition);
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
  if (const Error error = ErrorOf(group); error != Error::kNone) return std::unexpected(error);
  GroupDescription description{.protocol = std::string(kConsumerProtocol), .epoch = group.epoch};
  Membership& membership = description.membership;
  membership.state = ToGroupState(group.state);
  membership.members.reserve(group.members.size());
  for (auto& described : group.members) {
    Member& member = membership.members.emplace_back(kafka::ToMember(described));
    member.assignments = kafka::ToAssignments(described.assignment.topics);
  }
  Sort(membership);
  return description;
}

}  // namespace lagwatch::poll
