#include "poll/groups/streams_tasks.h"

#include <algorithm>
#include <map>
#include <string_view>

#include "kafka/protocol/members.h"

namespace lagwatch::poll {
namespace {

using Streams = kafka::StreamsGroupDescribe::Response;
using TopicsBySubtopology = std::map<std::string_view, std::vector<std::string_view>>;

TopicsBySubtopology InputTopics(const Streams::Topology& topology) {
  TopicsBySubtopology inputs;
  for (const Streams::Subtopology& subtopology : topology.subtopologies) {
    auto& topics = inputs[subtopology.id];
    topics.append_range(subtopology.source_topics);
    for (const auto& [name] : subtopology.repartition_source_topics) topics.push_back(name);
  }
  return inputs;
}

// Kafka creates the internal topics only once the sources exist, so the sources come first.
std::vector<std::string> NeededTopics(const Streams::Topology& topology) {
  std::vector<std::string> topics;
  for (const Streams::Subtopology& subtopology : topology.subtopologies) {
    for (const std::string_view name : subtopology.source_topics) topics.push_back(ValidText(name));
  }
  for (const Streams::Subtopology& subtopology : topology.subtopologies) {
    for (const auto& [name] : subtopology.repartition_source_topics)
      topics.push_back(ValidText(name));
    for (const auto& [name] : subtopology.changelog_topics) topics.push_back(ValidText(name));
  }
  return topics;
}

std::optional<std::vector<Assignment>> OwnedPartitions(const Streams::Member& member,
                                                       const TopicsBySubtopology& inputs,
                                                       std::size_t& room) {
  std::vector<kafka::TopicOf<PartitionId>> owned;
  for (const auto& [subtopology, partitions] : member.assignment.active) {
    const auto topics = inputs.find(subtopology);
    if (topics == inputs.end()) continue;
    for (const std::string_view topic : topics->second) {
      const std::size_t size =
          sizeof(Assignment) + topic.size() + (partitions.size() * sizeof(PartitionId));
      if (size > room) return std::nullopt;
      room -= size;
      owned.push_back({topic, partitions});
    }
  }
  return kafka::ToAssignments(owned);
}

}  // namespace

kafka::Result<Membership> ToMembership(const Streams::Group& group, GroupState state,
                                       std::size_t& room) {
  Membership membership{.state = state, .assigns_partitions = group.topology.has_value()};
  const auto inputs = group.topology ? InputTopics(*group.topology) : TopicsBySubtopology();
  membership.members.reserve(group.members.size());
  for (const Streams::Member& described : group.members) {
    auto owned = OwnedPartitions(described, inputs, room);
    if (!owned) return std::unexpected(kafka::Error::kAnswerTooLarge);
    membership.members.push_back(kafka::ToMember(described));
    membership.members.back().assignments = std::move(*owned);
  }
  if (state == GroupState::kNotReady && group.topology)
    membership.missing_topics = NeededTopics(*group.topology);
  Sort(membership);
  return membership;
}

}  // namespace lagwatch::poll
