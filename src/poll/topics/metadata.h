// What one broker says of the cluster's brokers and topics.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/sample.h"
#include "poll/client/cluster_client.h"

namespace lagwatch::poll {

// A topic's partitions, with their leaders and replicas.
struct TopicLayout {
  TopicId id{};
  std::vector<Placement> partitions;
  std::vector<BrokerId> absent_brokers;  // They hold replicas, but the cluster does not list them.
  std::vector<std::int32_t> leader_epochs;  // Only for __consumer_offsets; -1 if not told.
};

using TopicLayouts = std::map<std::string, kafka::Result<TopicLayout>, std::less<>>;

struct ClusterMetadata {
  std::string cluster_id;   // Empty if the broker tells none.
  BrokerAddresses brokers;  // At least one.
  TopicLayouts topics;
};

// The topics to ask about. None stands for all that the cluster has.
using TopicChoice = std::optional<std::span<const std::string>>;

// An answer that names no broker gives kLeaderNotAvailable. It comes from a broker that is starting
// or has been fenced, so its topics cannot be trusted either.
kafka::Result<ClusterMetadata> ToClusterMetadata(const kafka::Metadata::Response& response);

// Asks `broker`, and waits until `deadline` at most. A topic that got no answer is left out.
kafka::Result<ClusterMetadata> ReadMetadata(ClusterClient& client, BrokerId broker,
                                            TopicChoice topics, Instant deadline);

}  // namespace lagwatch::poll
