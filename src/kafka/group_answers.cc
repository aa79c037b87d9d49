#include <absl/hash/hash.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "kafka/answers.h"
#include "model/text.h"

namespace lagwatch::kafka {
namespace {

std::string Text(const char* text) { return text == nullptr ? "" : ValidText(text); }

GroupState ReadState(rd_kafka_consumer_group_state_t state, rd_kafka_consumer_group_type_t type) {
  switch (state) {
    case RD_KAFKA_CONSUMER_GROUP_STATE_STABLE:
      return GroupState::kStable;
    case RD_KAFKA_CONSUMER_GROUP_STATE_EMPTY:
      return GroupState::kEmpty;
    case RD_KAFKA_CONSUMER_GROUP_STATE_PREPARING_REBALANCE:
    case RD_KAFKA_CONSUMER_GROUP_STATE_COMPLETING_REBALANCE:
      return GroupState::kRebalancing;
    case RD_KAFKA_CONSUMER_GROUP_STATE_UNKNOWN:
      // The library has no name for the consumer protocol's Assigning and Reconciling.
      return type == RD_KAFKA_CONSUMER_GROUP_TYPE_CONSUMER ? GroupState::kRebalancing
                                                           : GroupState::kUnknown;
    default:
      return GroupState::kUnknown;
  }
}

std::string_view ReadProtocol(rd_kafka_consumer_group_type_t type, bool never_joined) {
  if (type == RD_KAFKA_CONSUMER_GROUP_TYPE_CONSUMER) return kConsumerProtocol;
  return never_joined ? kNoProtocol : kClassicProtocol;
}

Member ReadMember(const rd_kafka_MemberDescription_t* description) {
  Member member{.id = Text(rd_kafka_MemberDescription_consumer_id(description)),
                .instance_id = Text(rd_kafka_MemberDescription_group_instance_id(description)),
                .client_id = Text(rd_kafka_MemberDescription_client_id(description)),
                .host = Text(rd_kafka_MemberDescription_host(description))};
  const auto* assigned =
      rd_kafka_MemberAssignment_partitions(rd_kafka_MemberDescription_assignment(description));
  if (assigned == nullptr) return member;
  std::map<std::string_view, std::vector<PartitionId>> by_topic;
  for (const auto& entry : std::span(assigned->elems, assigned->cnt)) {
    if (entry.topic != nullptr && entry.partition >= 0)
      by_topic[entry.topic].push_back(entry.partition);
  }
  for (auto& [topic, partitions] : by_topic) {
    member.assignments.push_back({ValidText(topic), std::move(partitions)});
  }
  return member;
}

SurveyedGroup ReadSurveyed(const rd_kafka_group_info& info) {
  SurveyedGroup group{.name = Text(info.group), .coordinator = BrokerId{info.broker.id}};
  const auto state = rd_kafka_consumer_group_state_code(info.state);
  if (state == RD_KAFKA_CONSUMER_GROUP_STATE_DEAD) return group;

  group.classic = true;
  group.state = ReadState(state, RD_KAFKA_CONSUMER_GROUP_TYPE_CLASSIC);
  const std::span members(info.members, info.member_cnt);
  group.member_count = members.size();
  group.fingerprint = absl::HashOf(group.state);
  for (const auto& member : members) {
    const std::string_view assignment(static_cast<const char*>(member.member_assignment),
                                      member.member_assignment_size);
    // A sum, because members come in no fixed order.
    group.fingerprint += absl::HashOf(std::string_view(member.member_id), assignment);
  }

  const std::string_view protocol = info.protocol_type;
  if (protocol.empty() || protocol == "consumer") return group;
  Membership membership{.state = group.state, .assigns_partitions = false};
  for (const auto& member : members) {
    membership.members.push_back({.id = Text(member.member_id),
                                  .client_id = Text(member.client_id),
                                  .host = Text(member.client_host)});
  }
  Sort(membership);
  group.foreign_protocol = ValidText(protocol);
  group.foreign_membership = std::make_shared<const Membership>(std::move(membership));
  return group;
}

}  // namespace

Result<ListGroups::Answer> ReadGroupListing(rd_kafka_event_t* event) {
  const auto* result = rd_kafka_event_ListConsumerGroups_result(event);
  if (const auto errors = Items(rd_kafka_ListConsumerGroups_result_errors, result);
      !errors.empty()) {
    return Failure(rd_kafka_error_code(errors[0]));
  }
  const auto listed = Items(rd_kafka_ListConsumerGroups_result_valid, result);
  ListGroups::Answer groups;
  groups.reserve(listed.size());
  for (const auto* group : listed) {
    const auto type = rd_kafka_ConsumerGroupListing_type(group);
    const bool never_joined = rd_kafka_ConsumerGroupListing_is_simple_consumer_group(group) != 0;
    groups.push_back({.name = Text(rd_kafka_ConsumerGroupListing_group_id(group)),
                      .protocol = ReadProtocol(type, never_joined),
                      .state = ReadState(rd_kafka_ConsumerGroupListing_state(group), type)});
  }
  return groups;
}

Result<DescribeGroup::Answer> ReadGroupDescription(rd_kafka_event_t* event) {
  const auto groups = Items(rd_kafka_DescribeConsumerGroups_result_groups,
                            rd_kafka_event_DescribeConsumerGroups_result(event));
  if (groups.empty()) return Failure(RD_KAFKA_RESP_ERR__BAD_MSG);
  const auto* group = groups[0];
  if (const auto* error = rd_kafka_ConsumerGroupDescription_error(group)) {
    if (rd_kafka_error_code(error) == RD_KAFKA_RESP_ERR_GROUP_ID_NOT_FOUND)
      return GroupDescription{};
    return Failure(rd_kafka_error_code(error));
  }
  const auto state = rd_kafka_ConsumerGroupDescription_state(group);
  if (state == RD_KAFKA_CONSUMER_GROUP_STATE_DEAD) return GroupDescription{};

  const auto type = rd_kafka_ConsumerGroupDescription_type(group);
  Membership membership{.state = ReadState(state, type)};
  for (std::size_t i = 0; i < rd_kafka_ConsumerGroupDescription_member_count(group); ++i) {
    membership.members.push_back(ReadMember(rd_kafka_ConsumerGroupDescription_member(group, i)));
  }
  Sort(membership);
  const bool never_joined = rd_kafka_ConsumerGroupDescription_is_simple_consumer_group(group) != 0;
  return GroupDescription{.protocol = ReadProtocol(type, never_joined),
                          .membership = std::make_shared<const Membership>(std::move(membership))};
}

Result<FetchCommits::Answer> ReadCommits(rd_kafka_event_t* event) {
  const auto groups = Items(rd_kafka_ListConsumerGroupOffsets_result_groups,
                            rd_kafka_event_ListConsumerGroupOffsets_result(event));
  if (groups.empty()) return Failure(RD_KAFKA_RESP_ERR__BAD_MSG);
  if (const auto* error = rd_kafka_group_result_error(groups[0])) {
    return Failure(rd_kafka_error_code(error));
  }
  const auto* list = rd_kafka_group_result_partitions(groups[0]);
  Commits commits;
  if (list == nullptr) return commits;
  // An answer names each topic once, with its partitions together.
  std::span entries(list->elems, list->cnt);
  while (!entries.empty()) {
    const char* topic = entries.front().topic;
    const auto run = std::ranges::find_if(
        entries, [&](const auto& entry) { return std::strcmp(entry.topic, topic) != 0; });
    TopicCommits of_topic{.topic = Text(topic)};
    of_topic.commits.reserve(run - entries.begin());
    for (const auto& entry : std::span(entries.begin(), run)) {
      if (entry.err == RD_KAFKA_RESP_ERR_NO_ERROR) {
        if (entry.offset >= 0 && entry.partition >= 0) {
          of_topic.commits.push_back({entry.partition, Offset{entry.offset}});
        }
      } else if (const Error error(entry.err);
                 !error.Is(Error::Kind::kNoSuchTopic) && !error.Is(Error::Kind::kDenied)) {
        return std::unexpected(error);
      }
    }
    std::ranges::sort(of_topic.commits, {}, &Commit::partition);
    if (!of_topic.commits.empty()) commits.push_back(std::move(of_topic));
    entries = std::span(run, entries.end());
  }
  std::ranges::sort(commits, {}, &TopicCommits::topic);
  return commits;
}

std::vector<SurveyedGroup> ReadGroupSurvey(const rd_kafka_group_list& list) {
  std::vector<SurveyedGroup> groups;
  groups.reserve(list.group_cnt);
  for (const auto& info : std::span(list.groups, list.group_cnt)) {
    if (info.err == RD_KAFKA_RESP_ERR_NO_ERROR) groups.push_back(ReadSurveyed(info));
  }
  return groups;
}

}  // namespace lagwatch::kafka
