#include <utility>
#include <vector>

#include "render/json/json.h"
#include "render/json/values.h"
#include "render/spelling.h"

namespace lagwatch::render {
namespace {

Json EventJson(const EventRow& row) {
  const Event& event = *row.event;
  Json json = ObjectFor(9);
  json["cluster"] = row.cluster->name;
  json["time"] = Value(event.time);
  json["kind"] = Name(event.kind);
  json["group"] = event.group;
  json["group_id"] = GroupId(event.group);
  json["topic"] = TextOrNull(event.topic);
  json["partitions"] = event.partitions;
  json["count"] = Value(event.count);
  json["text"] = event.text;
  return json;
}

}  // namespace

JsonWriter EventsJson(const EventList& list) {
  Json json;
  json["total"] = list.events.total;
  Json& kinds = json["kinds"] = Json::object();
  for (const auto& [kind, count] : list.kinds) kinds[Name(kind)] = count;
  std::vector<LazyArray> arrays;
  arrays.emplace_back("events", list.events.rows, EventJson);
  return ObjectWriter(json, std::move(arrays));
}

}  // namespace lagwatch::render
