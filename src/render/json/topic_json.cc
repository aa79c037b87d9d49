#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

#include "model/report_queries.h"
#include "render/json/json.h"
#include "render/json/values.h"
#include "render/spelling.h"

namespace lagwatch::render {
namespace {

constexpr std::size_t kMostTopicFields = 20;

Json TopicSummaryJson(const TopicRow& row) {
  const TopicReport& topic = *row.topic;
  const std::size_t readers = row.ActiveReaders();
  Json json = ObjectFor(kMostTopicFields);
  json["cluster"] = row.cluster->name;
  json["name"] = topic.name;
  json["partition_count"] = topic.partitions.size();
  json["write_rate"] = Value(topic.write_rate);
  json["last_write"] = Value(topic.last_write);
  json["silent"] = topic.silent;
  json["group_count"] = row.readers.size();
  json["active_group_count"] = readers;
  json["worst_status"] = readers > 0 ? Json(Name(row.readers.front().group->status)) : Json();
  json["unread_partition_count"] = row.unread.size();
  json["polled_at"] = Value(row.cluster->report->taken.wall);
  return json;
}

Json ReaderJson(const Reader& reader) {
  const GroupReport& group = *reader.group;
  Json json = ObjectFor(kMostTopicFields);
  json["name"] = group.name;
  json["id"] = GroupId(group.name);
  json["status"] = Name(group.status);
  json["reason"] = TextOrNull(group.reason);
  json["diagnosis"] = DiagnosisJson(group.diagnosis.get());
  json["member_count"] = Value(MemberCount(group));
  AddTopicLag(*reader.lag, json);
  return json;
}

}  // namespace

JsonWriter TopicsJson(Listed<TopicRow> list) {
  Json json;
  json["total"] = list.total;
  std::vector<LazyArray> arrays;
  arrays.emplace_back("topics", std::move(list.rows), TopicSummaryJson);
  return ObjectWriter(json, std::move(arrays));
}

JsonWriter TopicJson(const TopicRow& row, Window groups, Window partitions) {
  Json json = TopicSummaryJson(row);
  json["unread_partitions"] = row.unread;
  std::vector<LazyArray> arrays;
  arrays.emplace_back("groups", std::ranges::to<std::vector>(groups.Of(std::span(row.readers))),
                      ReaderJson);

  using Entry = std::pair<PartitionId, bool>;  // And whether it is unread.
  const std::span<const PartitionReport> all = row.topic->partitions;
  std::vector<Entry> entries;
  for (const PartitionReport& partition : partitions.Of(all)) {
    const auto id = static_cast<PartitionId>(&partition - all.data());
    entries.emplace_back(id, std::ranges::binary_search(row.unread, id));
  }
  arrays.emplace_back("partitions", std::move(entries), [all](const Entry& entry) {
    const auto [id, unread] = entry;
    Json partition = ObjectFor(4);
    partition["partition"] = id;
    partition["start"] = Value(all[id].start);
    partition["end"] = Value(all[id].end);
    partition["unread"] = unread;
    return partition;
  });
  return ObjectWriter(json, std::move(arrays));
}

}  // namespace lagwatch::render
