#include <algorithm>
#include <utility>
#include <vector>

#include "history/history.h"
#include "model/report_queries.h"
#include "model/unknown_lag.h"
#include "render/group_parts.h"
#include "render/json/json.h"
#include "render/json/values.h"
#include "render/recent_rebalances.h"
#include "render/spelling.h"

namespace lagwatch::render {
namespace {

using history::HistoryPoint;
using history::Levels;

constexpr std::size_t kSparklinePoints = 60;
constexpr std::size_t kMostGroupFields = 40;
constexpr std::size_t kMostRowFields = 20;

Json SummaryJson(const GroupRow& row) {
  const GroupReport& group = *row.group;
  Json json = ObjectFor(kMostGroupFields);
  json["cluster"] = row.cluster->name;
  json["name"] = group.name;
  json["id"] = GroupId(group.name);
  json["protocol"] = TextOrNull(group.protocol);
  json["labels"] = group.labels ? Json(*group.labels) : Json::object();
  json["state"] = Name(group.state);
  json["status"] = Name(group.status);
  json["reason"] = TextOrNull(group.reason);
  json["diagnosis"] = DiagnosisJson(group.diagnosis.get());
  json["lag"] = Value(group.lag_sum);
  json["lag_max"] = Value(group.lag_max);
  json["lag_seconds"] = Value(group.seconds);
  json["lag_seconds_is_lower_bound"] = SecondsAreLowerBound(group);
  json["produce_rate"] = Value(SumOf(group, &TopicLag::produce_rate));
  json["consume_rate"] = Value(SumOf(group, &TopicLag::consume_rate));
  json["topic_count"] = group.topics.size();
  json["member_count"] = Value(MemberCount(group));
  json["idle_members"] = Value(group.idle_members);
  json["consumers_needed"] = Value(group.consumers_needed);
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
  const WallTime now = row.cluster->report->taken.wall;
  const RecentRebalances recent = CountRecentRebalances(group, now);
  json["recent_rebalances"] = {{"count", recent.count},
                               {"seconds", Seconds(recent.span)},
                               {"frequent", recent.AreFrequent()}};
  json["counted_since"] = Value(row.cluster->history->Began());
  json["rewinds_total"] = group.rewinds;
  json["usage"] = Name(group.life.usage);
  json["usual_pause_seconds"] =
      group.life.usual_pause ? Json(Seconds(*group.life.usual_pause)) : Json();
}

std::vector<HistoryPoint> SparklinePoints(const GroupRow& row) {
  std::vector<HistoryPoint> points = row.cluster->history->Of(*row.cluster->report, *row.group);
  if (points.size() <= kSparklinePoints) return points;
  std::vector<HistoryPoint> some(kSparklinePoints);
  for (std::size_t i = 0; i < kSparklinePoints; ++i)
    some[i] = points[i * (points.size() - 1) / (kSparklinePoints - 1)];
  return some;
}

// Columns, which are far shorter than an object for each point.
Json HistoryJson(const std::vector<HistoryPoint>& points, bool sparkline) {
  const auto column = [&](Maybe<float> Levels::* level) {
    return ArrayOf(points, [&](const HistoryPoint& point) { return Value(point.levels.*level); });
  };
  Json json = ObjectFor(5);
  json["time"] = ArrayOf(points, [](const HistoryPoint& point) { return Value(point.time); });
  json["lag"] = column(&Levels::lag);
  if (sparkline) return json;
  json["lag_seconds"] = column(&Levels::seconds);
  json["produce_rate"] = column(&Levels::produce_rate);
  json["consume_rate"] = column(&Levels::consume_rate);
  return json;
}

Json BlockerJson(const TopicLag* topic) {
  if (topic == nullptr || !topic->blocker) return nullptr;
  const OpenTransaction& blocker = *topic->blocker;
  Json json;
  json["topic"] = topic->topic;
  json["partition"] = blocker.partition;
  json["offset"] = std::to_underlying(blocker.offset);
  json["age_seconds"] = Seconds(blocker.age);
  json["producer_id"] = Value(blocker.producer_id);
  json["transactional_id"] = TextOrNull(blocker.transactional_id);
  return json;
}

void AddLosses(OffsetCount lost, MissedOffsets missed, Json& json) {
  json["lost_offsets"] = lost;
  json["missed_offsets_total"] = {{"deleted", missed.deleted}, {"skipped", missed.skipped}};
}

void AddTotalLosses(const GroupReport& group, Json& json) {
  OffsetCount lost = 0;
  MissedOffsets missed;
  for (const TopicLag& topic : group.topics) {
    lost = SaturatingSum(lost, topic.lost_offsets);
    missed.deleted = SaturatingSum(missed.deleted, topic.missed->deleted);
    missed.skipped = SaturatingSum(missed.skipped, topic.missed->skipped);
  }
  AddLosses(lost, missed, json);
}

Json GroupTopicJson(const GroupTopicRow& row) {
  const TopicLag& topic = *row.topic;
  Json json = ObjectFor(kMostRowFields);
  json["name"] = topic.topic;
  AddTopicLag(topic, json);
  AddLosses(topic.lost_offsets, *topic.missed, json);
  json["lag_uncertainty_seconds"] = Value(topic.uncertainty_seconds);
  json["produce_rate"] = Value(topic.produce_rate);
  json["catchup_seconds"] = Value(topic.catchup_seconds);
  json["retention_headroom_seconds"] = Value(topic.retention_headroom_seconds);
  json["blocker"] = BlockerJson(&topic);
  Json& flagged = json["flagged_partitions"] = Json::object();
  for (std::size_t flag = 0; flag < kFlagCount; ++flag) {
    if (topic.flagged[flag] > 0) flagged[Name(static_cast<Flag>(flag))] = topic.flagged[flag];
  }
  return json;
}

Json IdentityJson(const Member& member) {
  Json json = ObjectFor(kMostRowFields / 2);
  json["id"] = member.id;
  json["instance_id"] = TextOrNull(member.instance_id);
  json["client_id"] = member.client_id;
  json["host"] = member.host;
  return json;
}

Json MemberJson(const MemberRow& row) {
  Json json = IdentityJson(*row.member);
  json["partition_count"] = Value(row.partition_count);
  json["lag"] = Value(row.lag);
  json["lag_seconds"] = Value(row.seconds);
  json["lag_seconds_is_lower_bound"] = row.seconds_are_lower_bound;
  json["culprit"] = row.blamed;
  return json;
}

Json PartitionJson(const Report& report, const PartitionRow& row) {
  const PartitionLag& partition = row.partition;
  const auto* log = FindPartition(report, row.topic->topic, partition.partition);
  Json json = ObjectFor(kMostRowFields);
  json["topic"] = row.topic->topic;
  json["partition"] = partition.partition;
  json["start"] = log != nullptr ? Value(log->start) : Json();
  json["committed"] = Value(partition.committed);
  json["end"] = log != nullptr ? Value(log->end) : Json();
  json["lag"] = Value(partition.lag);
  json["lag_seconds"] = Value(partition.seconds);
  json["lag_seconds_is_lower_bound"] = SecondsAreLowerBound(row);
  json["lost_offsets"] = Value(OffsetsBehindLog(report, row));
  json["flags"] = FlagNames(partition.flags);
  json["owner"] = row.owner != nullptr ? IdentityJson(*row.owner) : Json();
  json["culprit"] = row.blamed;
  return json;
}

Json RebalancesJson(const GroupRow& row) {
  if (!row.group->recent_rebalances) return Json::array();
  const auto known = row.cluster->history->Members().Of(row.group->name);
  const auto member = [&](const std::string& identity) {
    const auto found = known->find(identity);
    return found == known->end() ? Json() : IdentityJson(found->second);
  };
  return ArrayOf(*row.group->recent_rebalances, [&](const Rebalance& rebalance) {
    Json json = ObjectFor(kMostRowFields);
    json["time"] = Value(rebalance.time);
    json["count"] = rebalance.count;
    json["joined_count"] = rebalance.joined_count;
    json["joined"] = rebalance.joined;
    json["joined_members"] = ArrayOf(rebalance.joined, member);
    json["left_count"] = rebalance.left_count;
    json["left"] = rebalance.left;
    json["left_members"] = ArrayOf(rebalance.left, member);
    json["partitions_moved"] = rebalance.partitions_moved;
    return json;
  });
}

std::size_t CountPartitions(const GroupReport& group) {
  std::size_t count = 0;
  for (const TopicLag& topic : group.topics) count += topic.partitions.size();
  return count;
}

}  // namespace

JsonWriter GroupsJson(const GroupList& list, bool with_history) {
  Json json;
  json["total"] = list.groups.total;
  Json& statuses = json["statuses"] = Json::object();
  for (const auto& [status, count] : list.statuses) statuses[Name(status)] = count;

  // The history goes on changing, so its points are taken now.
  using Entry = std::pair<GroupRow, std::vector<HistoryPoint>>;
  std::vector<Entry> entries;
  entries.reserve(list.groups.rows.size());
  for (const GroupRow& row : list.groups.rows)
    entries.emplace_back(row, with_history ? SparklinePoints(row) : std::vector<HistoryPoint>());
  std::vector<LazyArray> arrays;
  arrays.emplace_back("groups", std::move(entries), [with_history](const Entry& entry) {
    Json group = SummaryJson(entry.first);
    AddCounters(entry.first, group);
    if (with_history) group["history"] = HistoryJson(entry.second, true);
    return group;
  });
  return ObjectWriter(json, std::move(arrays));
}

JsonWriter GroupJson(const GroupRow& row, const GroupQuery& query) {
  const GroupReport& group = *row.group;
  const Report* report = row.cluster->report.get();
  Json json = SummaryJson(row);
  AddTotalLosses(group, json);
  json["blocker"] = BlockerJson(LongestBlocked(group));
  if (row.cluster->history) {
    AddCounters(row, json);
    json["rebalances"] = RebalancesJson(row);
    json["history"] = HistoryJson(row.cluster->history->Of(*report, group), false);
  }

  std::vector<LazyArray> arrays;
  Listed<GroupTopicRow> topics = ListGroupTopics(group, query.topics);
  json["topic_matches"] = topics.total;
  arrays.emplace_back("topics", std::move(topics.rows), GroupTopicJson);
  if (auto members = ListMembers(group, query.members)) {
    json["member_matches"] = members->total;
    arrays.emplace_back("members", std::move(members->rows), MemberJson);
  } else {
    json["member_matches"] = nullptr;
    json["members"] = nullptr;
  }
  if (query.partitions) {
    Listed<PartitionRow> partitions = ListPartitions(group, *query.partitions);
    json["partition_count"] = CountPartitions(group);
    json["partition_matches"] = partitions.total;
    arrays.emplace_back("partitions", std::move(partitions.rows),
                        [report](const PartitionRow& at) { return PartitionJson(*report, at); });
  }
  return ObjectWriter(json, std::move(arrays));
}

}  // namespace lagwatch::render
