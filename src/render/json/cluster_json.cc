#include <algorithm>

#include "render/json/json.h"
#include "render/json/values.h"

namespace lagwatch::render {
namespace {

Json ClusterJson(const ClusterView& cluster, Moment now) {
  Json json;
  json["name"] = cluster.name;
  Json& poll = json["last_poll"];
  if (!cluster.report) return json;

  const Report& report = *cluster.report;
  poll["time"] = Value(report.taken.wall);
  poll["age_seconds"] = Seconds(std::max(Duration(0), now.steady - report.taken.steady));
  poll["duration_seconds"] = Seconds(report.poll_duration);
  poll["interval_seconds"] = Seconds(cluster.interval);
  poll["up"] = report.up;
  poll["last_success"] = Value(report.last_success);
  poll["rebalance_source"] = Name(report.rebalance_source);
  poll["groups"] = report.groups.size();
  poll["dropped_groups"] = report.dropped_groups;
  poll["topics"] = report.topics.size();
  std::size_t partitions = 0;
  std::size_t unknown = 0;
  for (const TopicReport& topic : report.topics) {
    partitions += topic.partitions.size();
    unknown += topic.unknown_partitions;
  }
  poll["partitions"] = partitions;
  poll["unknown_partitions"] = unknown;
  poll["brokers"] = ArrayOf(report.brokers, [](const Broker& broker) {
    Json entry;
    entry["id"] = std::to_underlying(broker.id);
    entry["address"] = TextOrNull(broker.address);
    entry["up"] = broker.up ? Json(*broker.up) : Json();
    return entry;
  });
  return json;
}

}  // namespace

JsonWriter ClustersJson(std::span<const ClusterView> clusters, Moment now) {
  Json json;
  json["clusters"] =
      ArrayOf(clusters, [&](const ClusterView& cluster) { return ClusterJson(cluster, now); });
  return ObjectWriter(json);
}

JsonWriter ErrorJson(std::string_view code, std::string_view message) {
  Json json;
  json["error"]["code"] = code;
  json["error"]["message"] = message;
  return ObjectWriter(json);
}

}  // namespace lagwatch::render
