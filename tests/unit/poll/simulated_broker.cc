// What a simulated broker answers. It reads and writes real bytes, at the negotiated version.
#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <deque>

#include "kafka/protocol/share_groups.h"
#include "kafka/protocol/streams_groups.h"
#include "simulated_cluster.h"

namespace lagwatch::poll::simulation {
namespace {

using namespace kafka;

class Responder {
 public:
  Responder(const SimulatedCluster& cluster, BrokerId id, std::int16_t version)
      : cluster_(cluster), id_(id), broker_(cluster.brokers.at(id)), version_(version) {}

  template <typename Request>
  std::string Serve(std::string_view bytes) {
    const auto request = Decode<Request>(Request::kApi, version_, bytes);
    EXPECT_TRUE(request) << Request::kApi.name;
    typename Request::Response response = Answer(request.value());
    response.throttle_time_ms = static_cast<std::int32_t>(broker_.throttle.count());
    return Encode(Request::kApi, version_, response);
  }

 private:
  std::string_view Keep(std::string_view text) { return kept_.emplace_back(text); }

  [[nodiscard]] bool LogIsHidden() const {
    return cluster_.log_state == SimulatedCluster::Log::kHidden;
  }

  [[nodiscard]] Metadata::Response::Partition Describe(std::size_t index, BrokerId leader) const {
    const std::int32_t id = std::to_underlying(leader);
    return {.index = static_cast<std::int32_t>(index),
            .leader = cluster_.brokers.at(leader).fenced ? -1 : id,
            .replicas = {id},
            .in_sync = {id}};
  }

  [[nodiscard]] Metadata::Response::Topic Describe(std::string_view name) const {
    Metadata::Response::Topic described{.name = name};
    const auto topic = cluster_.topics.find(name);
    if (name == kOffsetsTopic && LogIsHidden()) {
      described.error = Error::kTopicAuthorizationFailed;
    } else if (name == kOffsetsTopic) {
      for (const LogPartition& partition : cluster_.log) {
        described.partitions.push_back(Describe(described.partitions.size(), partition.leader));
        described.partitions.back().leader_epoch = partition.leader_epoch;
      }
    } else if (topic == cluster_.topics.end()) {
      described.error = Error::kUnknownTopicOrPartition;
    } else {
      described.id = topic->second.id;
      for (const BrokerId leader : topic->second.leaders)
        described.partitions.push_back(Describe(described.partitions.size(), leader));
    }
    std::ranges::reverse(described.partitions);  // Kafka promises no order.
    return described;
  }

  Metadata::Response Answer(const Metadata& request) {
    Metadata::Response response{.cluster_id = "simulated"};
    for (const auto& [id, broker] : cluster_.brokers) {
      const std::int32_t number = std::to_underlying(id);
      if (!broker.fenced) response.brokers.push_back({number, Keep(absl::StrCat("b", number)), 1});
    }
    if (request.topics) {
      for (const auto& [name] : *request.topics) response.topics.push_back(Describe(name));
    } else {
      for (const auto& [name, topic] : cluster_.topics) {
        if (!cluster_.unlisted_topics.contains(name)) response.topics.push_back(Describe(name));
      }
      if (!LogIsHidden()) response.topics.push_back(Describe(kOffsetsTopic));
    }
    if (cluster_.rewrite_metadata) cluster_.rewrite_metadata(id_, response);
    return response;
  }

  [[nodiscard]] ListOffsets::Response::Partition Find(std::string_view name,
                                                      const ListOffsets::Partition& asked) const {
    const auto refusal = [&](Error error) {
      return ListOffsets::Response::Partition{asked.index, error};
    };
    const auto found = [&](Offset offset, std::int64_t timestamp = -1) {
      return ListOffsets::Response::Partition{asked.index, Error::kNone, timestamp,
                                              std::to_underlying(offset)};
    };
    if (name == kOffsetsTopic) {
      const LogPartition& partition = cluster_.log.at(asked.index);
      if (partition.leader != id_) return refusal(Error::kNotLeaderOrFollower);
      if (asked.timestamp != ListOffsets::kLatest) return found(Offset{0});
      if (cluster_.now < partition.caught_up) return refusal(Error::kOffsetNotAvailable);
      return found(cluster_.LogEnd());
    }
    const auto entry = cluster_.topics.find(name);
    if (entry == cluster_.topics.end() ||
        std::cmp_greater_equal(asked.index, entry->second.leaders.size()))
      return refusal(Error::kUnknownTopicOrPartition);
    const SimulatedTopic& topic = entry->second;
    if (topic.leaders[asked.index] != id_) return refusal(Error::kNotLeaderOrFollower);
    if (asked.timestamp == ListOffsets::kLatest) return found(topic.End(cluster_.now));
    if (asked.timestamp == ListOffsets::kEarliest) return found(topic.Start(cluster_.now));
    const Instant time = std::max(topic.created, Instant(Duration(asked.timestamp)));
    if (time >= cluster_.now) return found(Offset{-1});
    return found(topic.End(time), time.time_since_epoch().count());
  }

  ListOffsets::Response Answer(const ListOffsets& request) {
    ListOffsets::Response response;
    for (const auto& [name, partitions] : request.topics | std::views::reverse) {
      auto& topic = response.topics.emplace_back(name);
      for (const auto& asked : partitions | std::views::reverse)
        topic.partitions.push_back(Find(name, asked));
    }
    return response;
  }

  static DescribeConfigs::Response Answer(const DescribeConfigs& request) {
    DescribeConfigs::Response response;
    for (const auto& topic : request.topics) {
      response.topics.push_back({.name = topic.name,
                                 .settings = {{"cleanup.policy", "delete"},
                                              {"retention.bytes", "-1"},
                                              {"retention.ms", "60000"}}});
    }
    return response;
  }

  static std::string_view StateOf(const SimulatedGroup& group) {
    if (group.not_ready) return "NotReady";
    return group.members > 0 ? "Stable" : "Empty";
  }

  static std::string_view ProtocolTypeOf(const SimulatedGroup& group) {
    if (group.kind == Kind::kShare) return "share";
    if (group.kind == Kind::kStreams) return "streams";
    if (group.kind == Kind::kCommitsOnly) return "";
    return group.protocol_type;
  }

  ListGroups::Response Answer(const ListGroups& /*request*/) {
    if (broker_.loading) return {.error = Error::kCoordinatorLoadInProgress};
    ListGroups::Response response;
    for (const auto& [id, group] : cluster_.groups) {
      if (cluster_.CoordinatorOf(id) != id_ || group.denied) continue;
      std::string_view type = "classic";
      if (group.kind == Kind::kConsumer) type = "consumer";
      if (group.kind == Kind::kShare) type = "share";
      if (group.kind == Kind::kStreams) type = "streams";
      response.groups.push_back({id, ProtocolTypeOf(group), StateOf(group), type});
    }
    return response;
  }

  // Null if this broker would be its coordinator, and there is no such group.
  [[nodiscard]] Result<const SimulatedGroup*> Find(std::string_view id) const {
    const auto group = cluster_.groups.find(id);
    const bool exists = group != cluster_.groups.end();
    if (exists && group->second.denied) return std::unexpected(Error::kGroupAuthorizationFailed);
    if (cluster_.CoordinatorOf(std::string(id)) != id_)
      return std::unexpected(Error::kNotCoordinator);
    if (broker_.loading) return std::unexpected(Error::kCoordinatorLoadInProgress);
    return exists ? &group->second : nullptr;
  }

  OffsetFetch::Response Answer(const OffsetFetch& request) {
    OffsetFetch::Response response;
    for (const auto& [id] : request.groups | std::views::reverse) {
      const auto group = Find(id);
      auto& answer = response.groups.emplace_back(id);
      answer.error = group.error_or(Error::kNone);
      if (!group || *group == nullptr || (*group)->kind == Kind::kShare) continue;
      const LogPartition& partition = cluster_.log.at(cluster_.PartitionOf(std::string(id)));
      const bool behind = cluster_.now < partition.caught_up;
      for (const TopicCommits& topic :
           cluster_.CommitsAt(**group, behind ? partition.moved - 3s : cluster_.now)) {
        auto& of_topic = answer.topics.emplace_back(Keep(topic.topic));
        for (const Commit& commit : topic.commits.Unpack() | std::views::reverse)
          of_topic.partitions.push_back({std::to_underlying(commit.offset), commit.partition});
      }
    }
    return response;
  }

  std::string_view Encoded(const Member& member) {
    ConsumerAssignment assignment;
    for (const auto& [topic, partitions] : member.assignments)
      assignment.topics.push_back({topic, partitions});
    std::string bytes;
    Writer(bytes, 0, false).Field(assignment);
    return Keep(std::move(bytes));
  }

  DescribeGroups::Response Answer(const DescribeGroups& request) {
    DescribeGroups::Response response;
    for (const std::string_view id : request.groups) {
      const auto found = Find(id);
      auto& answer = response.groups.emplace_back(found.error_or(Error::kNone), id, "Dead");
      const SimulatedGroup* group = found.value_or(nullptr);
      if (group == nullptr ||
          (group->kind != Kind::kClassic && group->kind != Kind::kCommitsOnly)) {
        if (found && version_ >= 6) answer.error = Error::kGroupIdNotFound;
        continue;
      }
      answer.state = StateOf(*group);
      answer.protocol_type = ProtocolTypeOf(*group);
      for (const Member& member : cluster_.MembersOf(*group).members) {
        const Bytes assignment{group->broken_assignment ? "\1\2\3" : Encoded(member)};
        answer.members.push_back({Keep(member.id), "", "", Keep(member.host), assignment});
      }
    }
    return response;
  }

  // Calls `assign(described, member)` for each member.
  template <typename Request>
  Request::Response DescribeWithEpoch(const Request& request, Kind kind, auto assign) {
    typename Request::Response response;
    for (const std::string_view id : request.groups) {
      const auto found = Find(id);
      auto& answer = response.groups.emplace_back(found.error_or(Error::kGroupIdNotFound), id);
      const SimulatedGroup* group = found.value_or(nullptr);
      if (group == nullptr || group->kind != kind) continue;
      answer = {Error::kNone, id, StateOf(*group), group->generation};
      for (const Member& member : cluster_.MembersOf(*group).members) {
        answer.members.push_back({.id = Keep(member.id), .host = Keep(member.host)});
        if (!group->not_ready) assign(answer.members.back().assignment, member);
      }
    }
    return response;
  }

  auto AssignPartitions() {
    return [this](ConsumerGroupDescribe::Response::Assignment& described, const Member& member) {
      for (const auto& [topic, partitions] : member.assignments)
        described.topics.push_back({Keep(topic), partitions});
    };
  }

  ConsumerGroupDescribe::Response Answer(const ConsumerGroupDescribe& request) {
    return DescribeWithEpoch(request, Kind::kConsumer, AssignPartitions());
  }

  ShareGroupDescribe::Response Answer(const ShareGroupDescribe& request) {
    return DescribeWithEpoch(request, Kind::kShare, AssignPartitions());
  }

  // One subtopology reads all the group's topics.
  StreamsGroupDescribe::Response Answer(const StreamsGroupDescribe& request) {
    auto response =
        DescribeWithEpoch(request, Kind::kStreams, [](auto& tasks, const Member& member) {
          if (!member.assignments.empty()) tasks.active.push_back({"0", {0}});
        });
    for (auto& answer : response.groups) {
      if (answer.error != Error::kNone) continue;
      const auto& topics = cluster_.groups.find(answer.id)->second.topics;
      answer.topology.emplace().subtopologies.push_back({"0", {topics.begin(), topics.end()}});
    }
    return response;
  }

  DescribeShareGroupOffsets::Response Answer(const DescribeShareGroupOffsets& request) {
    DescribeShareGroupOffsets::Response response;
    for (const auto& [id] : request.groups) {
      const auto found = Find(id);
      auto& answer = response.groups.emplace_back(id);
      answer.error = found.error_or(Error::kNone);
      const SimulatedGroup* group = found.value_or(nullptr);
      if (group == nullptr || group->kind != Kind::kShare) continue;
      for (const TopicCommits& topic : cluster_.CommitsAt(*group, cluster_.now)) {
        auto& partitions =
            answer.topics
                .emplace_back(Keep(topic.topic), cluster_.topics.at(topic.topic.ToString()).id)
                .partitions;
        const Offset end = cluster_.topics.at(topic.topic.ToString()).End(cluster_.now);
        for (const auto& [partition, start, share_lag] :
             topic.commits.Unpack() | std::views::reverse) {
          partitions.push_back({std::to_underlying(start), end - start, partition});
          if (group->state_unreadable) partitions.back() = {.index = partition};
        }
      }
    }
    return response;
  }

  const SimulatedCluster& cluster_;
  const BrokerId id_;
  const SimulatedBroker& broker_;
  const std::int16_t version_;
  std::deque<std::string> kept_;  // What the response points to.
};

}  // namespace

std::string Respond(const SimulatedCluster& cluster, BrokerId broker, const Api& api,
                    std::int16_t version, std::string_view request) {
  Responder responder(cluster, broker, version);
  switch (api.key) {
    case Metadata::kApi.key:
      return responder.Serve<Metadata>(request);
    case ListOffsets::kApi.key:
      return responder.Serve<ListOffsets>(request);
    case DescribeConfigs::kApi.key:
      return responder.Serve<DescribeConfigs>(request);
    case ListGroups::kApi.key:
      return responder.Serve<ListGroups>(request);
    case OffsetFetch::kApi.key:
      return responder.Serve<OffsetFetch>(request);
    case DescribeGroups::kApi.key:
      return responder.Serve<DescribeGroups>(request);
    case ConsumerGroupDescribe::kApi.key:
      return responder.Serve<ConsumerGroupDescribe>(request);
    case ShareGroupDescribe::kApi.key:
      return responder.Serve<ShareGroupDescribe>(request);
    case StreamsGroupDescribe::kApi.key:
      return responder.Serve<StreamsGroupDescribe>(request);
    case DescribeShareGroupOffsets::kApi.key:
      return responder.Serve<DescribeShareGroupOffsets>(request);
    default:
      ADD_FAILURE() << "a poll has no use for " << api.name;
      return "";
  }
}

}  // namespace lagwatch::poll::simulation
