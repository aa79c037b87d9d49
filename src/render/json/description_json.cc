#include "render/json/json.h"

namespace lagwatch::render {

void WriteDescriptionJson(std::span<const GroupRow> groups, std::span<const TopicRow> topics,
                          bool with_partitions, const JsonSink& sink) {
  GroupQuery query;
  if (with_partitions) query.partitions = {.order = PartitionOrders().front()};
  sink(R"({"groups":[)");
  for (const GroupRow& row : groups) {
    if (&row != groups.data()) sink(",");
    GroupJson(row, query)(sink);
  }
  if (!topics.empty()) sink(R"(],"topics":[)");
  for (const TopicRow& row : topics) {
    if (&row != topics.data()) sink(",");
    TopicJson(row, {}, with_partitions ? Window{} : Window{.limit = 0})(sink);
  }
  sink("]}\n");
}

}  // namespace lagwatch::render
