// What Kafka calls each member of our messages. This repeats nothing of the Layout functions, so a
// layout that puts a value in the wrong member disagrees with it.
#pragma once

#include "apis.h"

namespace lagwatch::kafka {

// Each calls `field` with Kafka's name and the member, for every member.

void ForEachField(ApiVersions& message, auto field) {
  field("client_software_name", message.software_name);
  field("client_software_version", message.software_version);
}
void ForEachField(ApiVersions::Range& message, auto field) {
  field("api_key", message.key);
  field("min_version", message.oldest);
  field("max_version", message.newest);
}
void ForEachField(ApiVersions::Response& message, auto field) {
  field("error_code", message.error);
  field("api_keys", message.apis);
}

void ForEachField(SaslHandshake& message, auto field) { field("mechanism", message.mechanism); }
void ForEachField(SaslHandshake::Response& message, auto field) {
  field("error_code", message.error);
  field("mechanisms", message.mechanisms);
}

void ForEachField(SaslAuthenticate& message, auto field) { field("auth_bytes", message.message); }
void ForEachField(SaslAuthenticate::Response& message, auto field) {
  field("error_code", message.error);
  field("error_message", message.error_message);
  field("auth_bytes", message.challenge);
  field("session_lifetime_ms", message.session_lifetime_ms);
}

void ForEachField(Metadata::Topic& message, auto field) { field("name", message.name); }
void ForEachField(Metadata& message, auto field) { field("topics", message.topics); }
void ForEachField(Metadata::Response::Broker& message, auto field) {
  field("node_id", message.id);
  field("host", message.host);
  field("port", message.port);
}
void ForEachField(Metadata::Response::Partition& message, auto field) {
  field("partition_index", message.index);
  field("leader_id", message.leader);
  field("replica_nodes", message.replicas);
  field("isr_nodes", message.in_sync);
}
void ForEachField(Metadata::Response::Topic& message, auto field) {
  field("error_code", message.error);
  field("name", message.name);
  field("topic_id", message.id);
  field("partitions", message.partitions);
}
void ForEachField(Metadata::Response& message, auto field) {
  field("throttle_time_ms", message.throttle_time_ms);
  field("brokers", message.brokers);
  field("cluster_id", message.cluster_id);
  field("topics", message.topics);
  field("error_code", message.error);
}

void ForEachField(ListGroups& /*message*/, auto /*field*/) {}
void ForEachField(ListGroups::Response::Group& message, auto field) {
  field("group_id", message.id);
  field("protocol_type", message.protocol_type);
  field("group_state", message.state);
  field("group_type", message.type);
}
void ForEachField(ListGroups::Response& message, auto field) {
  field("throttle_time_ms", message.throttle_time_ms);
  field("error_code", message.error);
  field("groups", message.groups);
}

void ForEachField(DescribeGroups& message, auto field) { field("groups", message.groups); }
void ForEachField(DescribeGroups::Response::Member& message, auto field) {
  field("member_id", message.id);
  field("group_instance_id", message.instance_id);
  field("client_id", message.client_id);
  field("client_host", message.host);
  field("member_assignment", message.assignment);
}
void ForEachField(DescribeGroups::Response::Group& message, auto field) {
  field("error_code", message.error);
  field("group_id", message.id);
  field("group_state", message.state);
  field("protocol_type", message.protocol_type);
  field("members", message.members);
}
void ForEachField(DescribeGroups::Response& message, auto field) {
  field("throttle_time_ms", message.throttle_time_ms);
  field("groups", message.groups);
}

// Also a DescribeLogDirs::Topic.
void ForEachField(ConsumerAssignment::Topic& message, auto field) {
  field("topic", message.name);
  field("partitions", message.partitions);
}
void ForEachField(ConsumerAssignment& message, auto field) {
  field("assigned_partitions", message.topics);
}

void ForEachField(ConsumerGroupDescribe& message, auto field) {
  field("group_ids", message.groups);
}
void ForEachField(ConsumerGroupDescribe::Response::Topic& message, auto field) {
  field("topic_name", message.name);
  field("partitions", message.partitions);
}
void ForEachField(ConsumerGroupDescribe::Response::Assignment& message, auto field) {
  field("topic_partitions", message.topics);
}
void ForEachField(ConsumerGroupDescribe::Response::Member& message, auto field) {
  field("member_id", message.id);
  field("instance_id", message.instance_id);
  field("client_id", message.client_id);
  field("client_host", message.host);
  field("assignment", message.assignment);
}
template <typename Member>
void ForEachField(GroupWithEpoch<Member>& message, auto field) {
  field("error_code", message.error);
  field("group_id", message.id);
  field("group_state", message.state);
  field("group_epoch", message.epoch);
  field("members", message.members);
}
void ForEachField(ConsumerGroupDescribe::Response& message, auto field) {
  field("throttle_time_ms", message.throttle_time_ms);
  field("groups", message.groups);
}

void ForEachField(OffsetFetch::Group& message, auto field) { field("group_id", message.id); }
void ForEachField(OffsetFetch& message, auto field) { field("groups", message.groups); }
void ForEachField(OffsetFetch::Response::Partition& message, auto field) {
  field("committed_offset", message.offset);
  field("partition_index", message.index);
  field("error_code", message.error);
}
void ForEachField(OffsetFetch::Response::Topic& message, auto field) {
  field("name", message.name);
  field("partitions", message.partitions);
}
void ForEachField(OffsetFetch::Response::Group& message, auto field) {
  field("group_id", message.id);
  field("topics", message.topics);
  field("error_code", message.error);
}
void ForEachField(OffsetFetch::Response& message, auto field) {
  field("throttle_time_ms", message.throttle_time_ms);
  field("groups", message.groups);
}

void ForEachField(ListOffsets::Partition& message, auto field) {
  field("partition_index", message.index);
  field("timestamp", message.timestamp);
}
void ForEachField(ListOffsets::Topic& message, auto field) {
  field("name", message.name);
  field("partitions", message.partitions);
}
void ForEachField(ListOffsets& message, auto field) {
  field("isolation_level", message.read_committed);
  field("topics", message.topics);
}
void ForEachField(ListOffsets::Response::Partition& message, auto field) {
  field("partition_index", message.index);
  field("error_code", message.error);
  field("timestamp", message.timestamp);
  field("offset", message.offset);
}
void ForEachField(ListOffsets::Response::Topic& message, auto field) {
  field("name", message.name);
  field("partitions", message.partitions);
}
void ForEachField(ListOffsets::Response& message, auto field) {
  field("throttle_time_ms", message.throttle_time_ms);
  field("topics", message.topics);
}

void ForEachField(DescribeConfigs::Topic& message, auto field) {
  field("resource_name", message.name);
  field("configuration_keys", message.settings);
}
void ForEachField(DescribeConfigs& message, auto field) { field("resources", message.topics); }
void ForEachField(DescribeConfigs::Response::Setting& message, auto field) {
  field("name", message.name);
  field("value", message.value);
}
void ForEachField(DescribeConfigs::Response::Topic& message, auto field) {
  field("error_code", message.error);
  field("resource_name", message.name);
  field("configs", message.settings);
}
void ForEachField(DescribeConfigs::Response& message, auto field) {
  field("throttle_time_ms", message.throttle_time_ms);
  field("results", message.topics);
}

void ForEachField(DescribeLogDirs& message, auto field) { field("topics", message.topics); }
void ForEachField(DescribeLogDirs::Response::Partition& message, auto field) {
  field("partition_index", message.index);
  field("partition_size", message.bytes);
  field("is_future_key", message.is_future);
}
void ForEachField(DescribeLogDirs::Response::Topic& message, auto field) {
  field("name", message.name);
  field("partitions", message.partitions);
}
void ForEachField(DescribeLogDirs::Response::Directory& message, auto field) {
  field("topics", message.topics);
}
void ForEachField(DescribeLogDirs::Response& message, auto field) {
  field("throttle_time_ms", message.throttle_time_ms);
  field("error_code", message.error);
  field("results", message.directories);
}

void ForEachField(ShareGroupDescribe& message, auto field) { field("group_ids", message.groups); }
void ForEachField(ShareGroupDescribe::Response::Member& message, auto field) {
  field("member_id", message.id);
  field("client_id", message.client_id);
  field("client_host", message.host);
  field("assignment", message.assignment);
}
void ForEachField(ShareGroupDescribe::Response& message, auto field) {
  field("throttle_time_ms", message.throttle_time_ms);
  field("groups", message.groups);
}

void ForEachField(DescribeShareGroupOffsets::Group& message, auto field) {
  field("group_id", message.id);
}
void ForEachField(DescribeShareGroupOffsets& message, auto field) {
  field("groups", message.groups);
}
void ForEachField(DescribeShareGroupOffsets::Response::Partition& message, auto field) {
  field("partition_index", message.index);
  field("start_offset", message.start_offset);
  field("lag", message.lag);
  field("error_code", message.error);
}
void ForEachField(DescribeShareGroupOffsets::Response::Topic& message, auto field) {
  field("topic_id", message.id);
  field("topic_name", message.name);
  field("partitions", message.partitions);
}
void ForEachField(DescribeShareGroupOffsets::Response::Group& message, auto field) {
  field("group_id", message.id);
  field("topics", message.topics);
  field("error_code", message.error);
}
void ForEachField(DescribeShareGroupOffsets::Response& message, auto field) {
  field("throttle_time_ms", message.throttle_time_ms);
  field("groups", message.groups);
}

void ForEachField(StreamsGroupDescribe& message, auto field) { field("group_ids", message.groups); }
void ForEachField(StreamsGroupDescribe::Response::InternalTopic& message, auto field) {
  field("name", message.name);
}
void ForEachField(StreamsGroupDescribe::Response::Subtopology& message, auto field) {
  field("subtopology_id", message.id);
  field("source_topics", message.source_topics);
  field("state_changelog_topics", message.changelog_topics);
  field("repartition_source_topics", message.repartition_source_topics);
}
void ForEachField(StreamsGroupDescribe::Response::Topology& message, auto field) {
  field("subtopologies", message.subtopologies);
}
void ForEachField(StreamsGroupDescribe::Response::Tasks& message, auto field) {
  field("subtopology_id", message.subtopology);
  field("partitions", message.partitions);
}
void ForEachField(StreamsGroupDescribe::Response::Assignment& message, auto field) {
  field("active_tasks", message.active);
}
void ForEachField(StreamsGroupDescribe::Response::Member& message, auto field) {
  field("member_id", message.id);
  field("instance_id", message.instance_id);
  field("client_id", message.client_id);
  field("client_host", message.host);
  field("assignment", message.assignment);
}
void ForEachField(StreamsGroupDescribe::Response::Group& message, auto field) {
  field("error_code", message.error);
  field("group_id", message.id);
  field("group_state", message.state);
  field("group_epoch", message.epoch);
  field("topology", message.topology);
  field("members", message.members);
}
void ForEachField(StreamsGroupDescribe::Response& message, auto field) {
  field("throttle_time_ms", message.throttle_time_ms);
  field("groups", message.groups);
}

void ForEachField(DescribeProducers::Topic& message, auto field) {
  field("name", message.name);
  field("partition_indexes", message.partitions);
}
void ForEachField(DescribeProducers& message, auto field) { field("topics", message.topics); }
void ForEachField(DescribeProducers::Response::Producer& message, auto field) {
  field("producer_id", message.id);
  field("current_txn_start_offset", message.transaction_start);
}
void ForEachField(DescribeProducers::Response::Partition& message, auto field) {
  field("partition_index", message.index);
  field("error_code", message.error);
  field("active_producers", message.producers);
}
void ForEachField(DescribeProducers::Response::Topic& message, auto field) {
  field("name", message.name);
  field("partitions", message.partitions);
}
void ForEachField(DescribeProducers::Response& message, auto field) {
  field("throttle_time_ms", message.throttle_time_ms);
  field("topics", message.topics);
}

void ForEachField(ListTransactions& message, auto field) {
  field("producer_id_filters", message.producer_ids);
}
void ForEachField(ListTransactions::Response::Transaction& message, auto field) {
  field("transactional_id", message.id);
  field("producer_id", message.producer_id);
}
void ForEachField(ListTransactions::Response& message, auto field) {
  field("throttle_time_ms", message.throttle_time_ms);
  field("error_code", message.error);
  field("transaction_states", message.transactions);
}

}  // namespace lagwatch::kafka
