// The JSON of the API and of `describe`. What is unknown is null. Any thread may call these.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "render/cluster_view.h"
#include "render/event_list.h"
#include "render/group_list.h"
#include "render/group_parts.h"
#include "render/topic_list.h"

namespace lagwatch::render {

using JsonSink = std::function<bool(std::string_view)>;
// Gives the sink one object in pieces, the same at each call, and returns false as soon as the sink
// does. It reads the clusters that it was made from, which must outlive it.
using JsonWriter = std::function<bool(const JsonSink&)>;

struct GroupQuery {
  ListQuery<GroupTopicRow> topics;
  ListQuery<MemberRow> members;
  std::optional<ListQuery<PartitionRow>> partitions;  // None to leave them out.
};

JsonWriter ClustersJson(std::span<const ClusterView> clusters, Moment now);
JsonWriter GroupsJson(const GroupList& list, bool with_history);
// Without the cluster's history, it leaves out all that takes more than one look.
JsonWriter GroupJson(const GroupRow& row, const GroupQuery& query);
JsonWriter TopicsJson(Listed<TopicRow> list);
JsonWriter TopicJson(const TopicRow& row, Window groups, Window partitions);
JsonWriter EventsJson(const EventList& list);
JsonWriter ErrorJson(std::string_view code, std::string_view message);

// One line. It has "topics" only if there are some.
void WriteDescriptionJson(std::span<const GroupRow> groups, std::span<const TopicRow> topics,
                          bool with_partitions, const JsonSink& sink);

}  // namespace lagwatch::render
