#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <map>

#include "kafka/answers.h"
#include "model/text.h"

namespace lagwatch::kafka {
namespace {

Broker MakeBroker(int id, std::string_view host, int port) {
  const bool ipv6 = host.contains(':');
  return {.id = BrokerId{id},
          .address = absl::StrCat(ipv6 ? "[" : "", ValidText(host), ipv6 ? "]:" : ":", port)};
}

Result<TopicLayout> ReadLayout(const rd_kafka_TopicDescription_t* topic) {
  if (const auto* error = rd_kafka_TopicDescription_error(topic)) {
    return Failure(rd_kafka_error_code(error));
  }
  const rd_kafka_Uuid_t* id = rd_kafka_TopicDescription_topic_id(topic);
  const auto partitions = Items(rd_kafka_TopicDescription_partitions, topic);
  TopicLayout layout{
      .id = {rd_kafka_Uuid_most_significant_bits(id), rd_kafka_Uuid_least_significant_bits(id)},
      .partitions = std::vector<Placement>(partitions.size())};
  for (const auto* partition : partitions) {
    const std::size_t index = rd_kafka_TopicPartitionInfo_partition(partition);
    if (index >= partitions.size()) continue;
    Placement& placement = layout.partitions[index];
    const auto replicas = Items(rd_kafka_TopicPartitionInfo_replicas, partition);
    placement.replicas = static_cast<std::int16_t>(replicas.size());
    placement.in_sync =
        static_cast<std::int16_t>(Items(rd_kafka_TopicPartitionInfo_isr, partition).size());
    if (const auto* leader = rd_kafka_TopicPartitionInfo_leader(partition)) {
      placement.leader = BrokerId{rd_kafka_Node_id(leader)};
      placement.leader_is_preferred =
          !replicas.empty() && rd_kafka_Node_id(replicas[0]) == rd_kafka_Node_id(leader);
    }
    for (const auto* replica : replicas) {
      const BrokerId broker{rd_kafka_Node_id(replica)};
      if (rd_kafka_Node_host(replica) == nullptr &&
          !std::ranges::contains(layout.absent_brokers, broker)) {
        layout.absent_brokers.push_back(broker);
      }
    }
  }
  return layout;
}

Result<Retention> ReadRetention(const rd_kafka_ConfigResource_t* topic) {
  if (const auto error = rd_kafka_ConfigResource_error(topic)) return Failure(error);
  std::map<std::string_view, std::string_view> settings;
  for (const auto* entry : Items(rd_kafka_ConfigResource_configs, topic)) {
    if (const char* value = rd_kafka_ConfigEntry_value(entry)) {
      settings[rd_kafka_ConfigEntry_name(entry)] = value;
    }
  }
  const std::string_view policy = settings["cleanup.policy"];
  Retention retention{.compacts = policy.contains("compact")};
  std::int64_t age = 0;
  if (policy.contains("delete") && settings["retention.bytes"].starts_with('-') &&
      absl::SimpleAtoi(settings["retention.ms"], &age) && age >= 0) {
    retention.deletes_after = Duration(age);
  }
  return retention;
}

}  // namespace

Result<DescribeCluster::Answer> ReadCluster(rd_kafka_event_t* event) {
  std::vector<Broker> brokers;
  for (const auto* node :
       Items(rd_kafka_DescribeCluster_result_nodes, rd_kafka_event_DescribeCluster_result(event))) {
    brokers.push_back(
        MakeBroker(rd_kafka_Node_id(node), rd_kafka_Node_host(node), rd_kafka_Node_port(node)));
  }
  return brokers;
}

Result<DescribeTopics::Answer> ReadTopics(rd_kafka_event_t* event) {
  DescribeTopics::Answer topics;
  for (const auto* topic :
       Items(rd_kafka_DescribeTopics_result_topics, rd_kafka_event_DescribeTopics_result(event))) {
    topics.emplace_back(ValidText(rd_kafka_TopicDescription_name(topic)), ReadLayout(topic));
  }
  return topics;
}

Result<DescribeRetention::Answer> ReadRetentions(rd_kafka_event_t* event) {
  DescribeRetention::Answer topics;
  for (const auto* topic : Items(rd_kafka_DescribeConfigs_result_resources,
                                 rd_kafka_event_DescribeConfigs_result(event))) {
    topics.emplace_back(ValidText(rd_kafka_ConfigResource_name(topic)), ReadRetention(topic));
  }
  return topics;
}

Result<ListOffsets::Answer> ReadOffsets(rd_kafka_event_t* event) {
  const auto infos =
      Items(rd_kafka_ListOffsets_result_infos, rd_kafka_event_ListOffsets_result(event));
  ListOffsets::Answer answer;
  answer.reserve(infos.size());
  for (const auto* info : infos) {
    const auto* partition = rd_kafka_ListOffsetsResultInfo_topic_partition(info);
    if (partition->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
      // The library reports a request that got no answer as an error of each partition.
      const Error error(partition->err);
      if (error.Is(Error::Kind::kDisconnected) || error.Is(Error::Kind::kTimedOut)) {
        return std::unexpected(error);
      }
      answer.emplace_back(std::unexpected(error));
      continue;
    }
    FoundOffset found{.offset = Offset{partition->offset}};
    if (const auto time = rd_kafka_ListOffsetsResultInfo_timestamp(info); time >= 0) {
      found.timestamp = WallTime(Duration(time));
    }
    answer.emplace_back(found);
  }
  return answer;
}

TopicSurvey ReadTopicSurvey(const rd_kafka_metadata_t& metadata) {
  TopicSurvey survey;
  for (const auto& broker : std::span(metadata.brokers, metadata.broker_cnt)) {
    survey.brokers.push_back(MakeBroker(broker.id, broker.host, broker.port));
  }
  for (const auto& topic : std::span(metadata.topics, metadata.topic_cnt)) {
    survey.topics.push_back(ValidText(topic.topic));
  }
  return survey;
}

}  // namespace lagwatch::kafka
