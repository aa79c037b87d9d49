#include "poll/topics/metadata.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <set>
#include <utility>

#include "model/text.h"

namespace lagwatch::poll {
namespace {

using kafka::Error;
using kafka::Metadata;

constexpr std::size_t kTopicsPerRequest = 2000;
// Far above any real cluster. Each broker costs a connection, and may cost a thread.
constexpr std::size_t kMostBrokers = 10'000;

std::int16_t Count(const kafka::BrokerList& brokers) {
  return static_cast<std::int16_t>(
      std::min<std::size_t>(brokers.size(), std::numeric_limits<std::int16_t>::max()));
}

kafka::Result<TopicLayout> ToLayout(const Metadata::Response::Topic& topic,
                                    const BrokerAddresses& brokers) {
  if (topic.error != Error::kNone) return std::unexpected(topic.error);
  TopicLayout layout{.id = topic.id, .partitions = std::vector<Placement>(topic.partitions.size())};
  if (topic.name == kOffsetsTopic) layout.leader_epochs.resize(topic.partitions.size(), -1);
  std::set<BrokerId> absent;
  for (const auto& [index, leader, leader_epoch, replicas, in_sync] : topic.partitions) {
    if (index < 0 || std::cmp_greater_equal(index, layout.partitions.size())) continue;
    if (!layout.leader_epochs.empty()) layout.leader_epochs[index] = leader_epoch;
    layout.partitions[index] = {
        .leader = BrokerId{leader},
        .replicas = Count(replicas),
        .in_sync = Count(in_sync),
        .leader_is_preferred = leader >= 0 && !replicas.empty() && replicas.front() == leader};
    for (const std::int32_t replica : replicas) {
      if (replica >= 0 && !brokers.contains(BrokerId{replica}) && absent.size() < kMostBrokers)
        absent.insert(BrokerId{replica});
    }
  }
  layout.absent_brokers.assign(absent.begin(), absent.end());
  return layout;
}

std::vector<Metadata> RequestsFor(TopicChoice topics) {
  if (!topics) return {Metadata{.topics = std::nullopt}};
  std::vector<Metadata> requests(1);
  for (const std::string& name : *topics) {
    if (requests.back().topics->size() == kTopicsPerRequest) requests.emplace_back();
    requests.back().topics->push_back({name});
  }
  return requests;
}

}  // namespace

kafka::Result<ClusterMetadata> ToClusterMetadata(const Metadata::Response& response) {
  if (response.error != Error::kNone) return std::unexpected(response.error);
  if (response.brokers.size() > kMostBrokers) return std::unexpected(Error::kMalformedAnswer);
  ClusterMetadata metadata{.cluster_id = std::string(response.cluster_id.value_or(""))};
  for (const auto& [id, host, port] : response.brokers) {
    if (id < 0 || !std::in_range<std::uint16_t>(port)) continue;
    metadata.brokers[BrokerId{id}] = {ValidText(host), static_cast<std::uint16_t>(port)};
  }
  if (metadata.brokers.empty()) return std::unexpected(Error::kLeaderNotAvailable);
  for (const Metadata::Response::Topic& topic : response.topics)
    metadata.topics.emplace(ValidText(topic.name), ToLayout(topic, metadata.brokers));
  return metadata;
}

kafka::Result<ClusterMetadata> ReadMetadata(ClusterClient& client, BrokerId broker,
                                            TopicChoice topics, Instant deadline) {
  kafka::Result<ClusterMetadata> whole = std::unexpected(Error::kTimedOut);
  const Handler<Metadata> take = [&](const Metadata&, auto& response, Exchange& exchange) {
    kafka::Result<ClusterMetadata> part = response.and_then(ToClusterMetadata);
    if (!part) exchange.Note(part.error());
    if (!whole) {
      whole = std::move(part);
    } else if (part) {
      whole->topics.merge(part->topics);
    }
  };
  for (Metadata& request : RequestsFor(topics)) client.Send(broker, std::move(request), take);
  client.Await(deadline);
  return whole;
}

}  // namespace lagwatch::poll
