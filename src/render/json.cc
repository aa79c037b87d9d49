#include "render/json.h"

#include <absl/strings/str_cat.h>
#include <isa-l/crc64.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <type_traits>
#include <utility>

#include "render/history.h"
#include "render/summary.h"

namespace lagwatch::render {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t kSparklinePoints = 60;

template <typename T>
Json Value(Maybe<T> value) {
  if (!value) return nullptr;
  if constexpr (std::is_enum_v<T>) {
    return std::to_underlying(*value);
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::round(static_cast<double>(*value) * 1000) / 1000;  // Infinity is written as null.
  } else {
    return *value;
  }
}

Json Value(WallTime time) { return Seconds(time.time_since_epoch()); }
Json Value(const std::optional<WallTime>& time) { return time ? Value(*time) : Json(); }
Json TextOrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <typename Range, typename Convert>
Json ArrayOf(const Range& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

// An error may quote a request, which can hold any bytes. Only ASCII is safe on a terminal.
std::string Dump(const Json& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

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

Json SummaryJson(const GroupRow& row) {
  const GroupReport& group = *row.group;
  Json json;
  json["cluster"] = row.cluster->name;
  json["name"] = group.name;
  json["id"] = GroupId(group.name);
  json["protocol"] = TextOrNull(group.protocol);
  json["labels"] = group.labels ? Json(*group.labels) : Json::object();
  json["state"] = Name(group.state);
  json["status"] = Name(group.status);
  json["reason"] = TextOrNull(group.reason);
  json["lag"] = Value(group.lag_sum);
  json["lag_max"] = Value(group.lag_max);
  json["lag_seconds"] = Value(group.seconds);
  json["lag_seconds_is_lower_bound"] = SecondsAreLowerBound(group);
  json["produce_rate"] = Value(SumOf(group, &TopicLag::produce_rate));
  json["consume_rate"] = Value(SumOf(group, &TopicLag::consume_rate));
  json["topic_count"] = group.topics.size();
  json["member_count"] = Value(MemberCount(group));
  json["idle_members"] = Value(group.idle_members);
  json["polled_at"] = Value(row.cluster->report->taken.wall);
  return json;
}

// These need more than one look.
void AddCounters(const GroupRow& row, Json& json) {
  const GroupReport& group = *row.group;
  json["rebalances_total"] = Value(group.rebalances);
  json["last_rebalance"] = group.recent_rebalances && !group.recent_rebalances->empty()
                               ? Value(group.recent_rebalances->back().time)
                               : Json();
  json["rewinds_total"] = group.rewinds;
  json["usage"] = Name(group.life.usage);
  json["usual_pause_seconds"] =
      group.life.usual_pause ? Json(Seconds(*group.life.usual_pause)) : Json();
}

// Columns, which are far shorter than an object for each point.
Json HistoryJson(const GroupRow& row, bool sparkline) {
  std::vector<HistoryPoint> points = row.cluster->history->Of(*row.cluster->report, *row.group);
  if (sparkline && points.size() > kSparklinePoints) {
    for (std::size_t i = 0; i < kSparklinePoints; ++i)
      points[i] = points[i * (points.size() - 1) / (kSparklinePoints - 1)];
    points.resize(kSparklinePoints);
  }
  const auto column = [&](Maybe<float> Levels::* level) {
    return ArrayOf(points, [&](const HistoryPoint& point) { return Value(point.levels.*level); });
  };
  Json json;
  json["time"] = ArrayOf(points, [](const HistoryPoint& point) { return Value(point.time); });
  json["lag"] = column(&Levels::lag);
  if (sparkline) return json;
  json["lag_seconds"] = column(&Levels::seconds);
  json["produce_rate"] = column(&Levels::produce_rate);
  json["consume_rate"] = column(&Levels::consume_rate);
  return json;
}

Json TopicJson(const TopicLag& topic) {
  Json json;
  json["name"] = topic.topic;
  json["ignored"] = topic.ignored;
  json["partition_count"] = topic.partitions.size();
  json["lag"] = Value(topic.lag_sum);
  json["lag_max"] = Value(topic.lag_max);
  json["lag_seconds"] = Value(topic.seconds);
  json["lag_seconds_is_lower_bound"] = SecondsAreLowerBound(topic);
  json["lag_uncertainty_seconds"] = Value(topic.uncertainty_seconds);
  json["lost_offsets"] = topic.lost_offsets;
  json["missed_offsets_total"] = {{"deleted", topic.missed.deleted},
                                  {"skipped", topic.missed.skipped}};
  json["produce_rate"] = Value(topic.produce_rate);
  json["consume_rate"] = Value(topic.consume_rate);
  json["catchup_seconds"] = Value(topic.catchup_seconds);
  json["retention_headroom_seconds"] = Value(topic.retention_headroom_seconds);
  json["last_progress"] = Value(topic.last_progress);
  Json& flagged = json["flagged_partitions"] = Json::object();
  for (std::size_t flag = 0; flag < kFlagCount; ++flag) {
    if (topic.flagged[flag] > 0) flagged[Name(static_cast<Flag>(flag))] = topic.flagged[flag];
  }
  return json;
}

Json IdentityJson(const Member& member) {
  Json json;
  json["id"] = member.id;
  json["instance_id"] = TextOrNull(member.instance_id);
  json["client_id"] = member.client_id;
  json["host"] = member.host;
  return json;
}

Json MembersJson(const Membership* membership) {
  if (membership == nullptr) return nullptr;
  return ArrayOf(membership->members, [&](const Member& member) {
    std::size_t count = 0;
    for (const Assignment& assignment : member.assignments) count += assignment.partitions.size();
    Json json = IdentityJson(member);
    // In mid-rebalance a member may only seem to own nothing.
    const bool known =
        membership->assigns_partitions && (count > 0 || membership->state == GroupState::kStable);
    json["partition_count"] = known ? Json(count) : Json();
    return json;
  });
}

Json PartitionJson(const GroupRow& row, const PartitionRow& at) {
  const PartitionLag& partition = *at.partition;
  const auto* log = FindPartition(*row.cluster->report, at.topic->topic, partition.partition);
  const Member* owner = FindOwner(*row.group, partition);
  Json json;
  json["topic"] = at.topic->topic;
  json["partition"] = partition.partition;
  json["start"] = log != nullptr ? Value(log->start) : Json();
  json["committed"] = Value(partition.committed);
  json["end"] = log != nullptr ? Value(log->end) : Json();
  json["lag"] = Value(partition.lag);
  json["lag_seconds"] = Value(partition.seconds);
  json["flags"] = FlagNames(partition.flags);
  json["owner"] = owner != nullptr ? IdentityJson(*owner) : Json();
  return json;
}

Json RebalanceJson(const Rebalance& rebalance) {
  Json json;
  json["time"] = Value(rebalance.time);
  json["count"] = rebalance.count;
  json["joined_count"] = rebalance.joined_count;
  json["joined"] = rebalance.joined;
  json["left_count"] = rebalance.left_count;
  json["left"] = rebalance.left;
  json["partitions_moved"] = rebalance.partitions_moved;
  return json;
}

Json DetailJson(const GroupRow& row, std::optional<Window> window) {
  Json json = SummaryJson(row);
  json["topics"] = ArrayOf(row.group->topics, TopicJson);
  json["members"] = MembersJson(row.group->membership.get());
  if (!window) return json;
  const std::vector<PartitionRow> partitions = PartitionsWorstFirst(*row.group);
  json["partition_count"] = partitions.size();
  json["partitions"] = ArrayOf(window->Of(std::span(partitions)),
                               [&](const PartitionRow& at) { return PartitionJson(row, at); });
  return json;
}

}  // namespace

std::string GroupId(const std::string& name) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(name.data());
  return absl::StrCat(absl::Hex(crc64_ecma_refl(0, bytes, name.size()), absl::kZeroPad16));
}

std::string ClustersJson(std::span<const ClusterView> clusters, Moment now) {
  Json json;
  json["clusters"] =
      ArrayOf(clusters, [&](const ClusterView& cluster) { return ClusterJson(cluster, now); });
  return Dump(json);
}

std::string GroupsJson(const GroupList& list) {
  Json json;
  json["total"] = list.total;
  Json& statuses = json["statuses"] = Json::object();
  for (const auto& [status, count] : list.statuses) statuses[Name(status)] = count;
  json["groups"] = ArrayOf(list.rows, [&](const GroupRow& row) {
    Json group = SummaryJson(row);
    AddCounters(row, group);
    if (list.with_history) group["history"] = HistoryJson(row, true);
    return group;
  });
  return Dump(json);
}

std::string GroupJson(const GroupRow& row, Window partitions) {
  Json json = DetailJson(row, partitions);
  AddCounters(row, json);
  const auto& rebalances = row.group->recent_rebalances;
  json["rebalances"] = rebalances ? ArrayOf(*rebalances, RebalanceJson) : Json::array();
  json["history"] = HistoryJson(row, false);
  return Dump(json);
}

std::string ErrorJson(std::string_view code, std::string_view message) {
  Json json;
  json["error"]["code"] = code;
  json["error"]["message"] = message;
  return Dump(json);
}

void WriteDescriptionJson(std::span<const GroupRow> rows, bool with_partitions,
                          const std::function<void(std::string_view)>& write) {
  write(R"({"groups":[)");
  for (const GroupRow& row : rows) {
    if (&row != rows.data()) write(",");
    write(Dump(DetailJson(row, with_partitions ? std::optional(Window{}) : std::nullopt)));
  }
  write("]}\n");
}

}  // namespace lagwatch::render
