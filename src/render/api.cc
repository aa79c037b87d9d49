#include "render/api.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "model/report_queries.h"
#include "render/spelling.h"

namespace lagwatch::render {
namespace {

using Clusters = std::span<const ClusterView>;

// A longer answer is made twice: once to learn its size, and again as the client reads it.
constexpr std::size_t kMostKeptBytes = std::size_t{128} << 10;

// Those that have been polled, of the one that `cluster` names or else of all.
std::vector<const ClusterView*> Select(Clusters clusters, const Parameters& parameters) {
  const auto name = parameters.Text("cluster");
  if (name && !std::ranges::contains(clusters, *name, &ClusterView::name)) {
    throw Refusal(404, "unknown_cluster",
                  absl::StrCat("no cluster is named \"", *name, "\"; see /api/v1/clusters"));
  }
  std::vector<const ClusterView*> selected;
  for (const ClusterView& cluster : clusters) {
    if (cluster.report && (!name || cluster.name == name)) selected.push_back(&cluster);
  }
  if (selected.empty()) throw Refusal(503, "not_ready", "the first poll has not ended; try again");
  return selected;
}

// The one selected cluster in which `find` gives a group or topic, and that. None if there is
// surely no such thing.
template <typename Item, typename Find>
std::optional<std::pair<const ClusterView*, const Item*>> FindOne(Clusters clusters,
                                                                  const Parameters& parameters,
                                                                  std::string_view noun,
                                                                  Find find) {
  std::optional<std::pair<const ClusterView*, const Item*>> found;
  bool all_up =
      parameters.Text("cluster") || !std::ranges::contains(clusters, nullptr, &ClusterView::report);
  for (const ClusterView* cluster : Select(clusters, parameters)) {
    all_up = all_up && cluster->report->up;
    const Item* item = find(*cluster->report);
    if (item == nullptr) continue;
    if (found)
      RefuseParameter("cluster", absl::StrCat("several clusters have this ", noun, "; name one"));
    found.emplace(cluster, item);
  }
  if (found || all_up) return found;
  throw Refusal(503, "cluster_down",
                absl::StrCat("Kafka does not answer, so the ", noun, " cannot be looked up"));
}

JsonWriter AnswerGroups(const Query& query, Clusters clusters) {
  const Parameters parameters(
      query, {"cluster", "search", "status", "sort", "reverse", "offset", "limit", "history"});
  const auto statuses = parameters.Set("status", static_cast<Status>(kStatusCount - 1));
  const auto list = parameters.List(GroupOrders());
  const bool with_history = parameters.Boolean("history");
  return GroupsJson(ListGroups(Select(clusters, parameters), list, statuses), with_history);
}

const GroupReport* FindById(const Report& report, const std::string& id) {
  const auto found = std::ranges::find(
      report.groups, id, [](const GroupReport& group) { return GroupId(group.name); });
  return found == report.groups.end() ? nullptr : &*found;
}

// The name is a parameter, because a path cannot hold "", "." or "..".
JsonWriter AnswerGroup(const Query& query, Clusters clusters) {
  const Parameters parameters(
      query, {"name", "id", "cluster", "search", "sort", "reverse", "offset", "limit",
              "member_search", "member_sort", "member_reverse", "member_offset", "member_limit",
              "topic_search", "topic_sort", "topic_reverse", "topic_offset", "topic_limit"});
  const auto name = parameters.Text("name");
  const auto id = parameters.Text("id");
  if (name.has_value() == id.has_value()) RefuseParameter("name", "give either name or id");
  const GroupQuery parts{.topics = parameters.List(GroupTopicOrders(), "topic_"),
                         .members = parameters.List(MemberOrders(), "member_"),
                         .partitions = parameters.List(PartitionOrders())};
  const auto found = FindOne<GroupReport>(clusters, parameters, "group", [&](const Report& report) {
    return name ? FindGroup(report, *name) : FindById(report, *id);
  });
  if (found) return GroupJson({found->first, found->second}, parts);
  throw Refusal(404, "unknown_group",
                absl::StrCat("no watched group has the ", name ? "name" : "id", " \"",
                             name ? *name : *id, "\""));
}

JsonWriter AnswerTopics(const Query& query, Clusters clusters) {
  const Parameters parameters(query, {"cluster", "search", "sort", "reverse", "offset", "limit"});
  const auto list = parameters.List(TopicOrders());
  return TopicsJson(ListTopics(Select(clusters, parameters), list));
}

JsonWriter AnswerTopic(const Query& query, Clusters clusters) {
  const Parameters parameters(
      query, {"name", "cluster", "offset", "limit", "group_offset", "group_limit"});
  const auto name = parameters.Text("name");
  if (!name) RefuseParameter("name", "give the topic's name");
  const Window groups = parameters.Page("group_");
  const Window partitions = parameters.Page();
  const auto found = FindOne<TopicReport>(clusters, parameters, "topic", [&](const Report& report) {
    return FindTopic(report, *name);
  });
  if (found) return TopicJson(MakeTopicRow(*found->first, *found->second), groups, partitions);
  throw Refusal(404, "unknown_topic",
                absl::StrCat("no watched topic has the name \"", *name, "\""));
}

JsonWriter AnswerEvents(const Query& query, Clusters clusters) {
  const Parameters parameters(query, {"cluster", "group", "group_id", "since", "until", "kind",
                                      "search", "offset", "limit"});
  const EventQuery wanted{.group = parameters.Text("group"),
                          .group_id = parameters.Text("group_id"),
                          .since = parameters.Time("since"),
                          .until = parameters.Time("until"),
                          .kinds = parameters.Set("kind", Event::Kind::kVanished),
                          .search = Search(parameters.Text("search").value_or("")),
                          .window = parameters.Page()};
  return EventsJson(ListEvents(Select(clusters, parameters), wanted));
}

JsonWriter AnswerPath(std::string_view path, const Query& query, Clusters clusters, Moment now) {
  if (path == "/api/v1/groups") return AnswerGroups(query, clusters);
  if (path == "/api/v1/group") return AnswerGroup(query, clusters);
  if (path == "/api/v1/topics") return AnswerTopics(query, clusters);
  if (path == "/api/v1/topic") return AnswerTopic(query, clusters);
  if (path == "/api/v1/events") return AnswerEvents(query, clusters);
  if (path != "/api/v1/clusters") {
    throw Refusal(404, "unknown_path",
                  "the paths are /api/v1/clusters, /api/v1/groups, /api/v1/group?name=NAME, "
                  "/api/v1/topics, /api/v1/topic?name=NAME and /api/v1/events");
  }
  const Parameters none(query, {});
  return ClustersJson(clusters, now);
}

// `clusters` are what `write` reads.
ApiAnswer Measure(int status, JsonWriter write, std::shared_ptr<const void> clusters) {
  ApiAnswer answer{.status = status};
  std::string text;
  write([&](std::string_view piece) {
    answer.size += piece.size();
    if (answer.size <= kMostKeptBytes) text += piece;
    return true;
  });
  if (answer.size <= kMostKeptBytes) {
    answer.write = [text = std::move(text)](const JsonSink& sink) { return sink(text); };
  } else {
    answer.write = [write = std::move(write), kept = std::move(clusters)](const JsonSink& sink) {
      return write(sink);
    };
  }
  return answer;
}

}  // namespace

ApiAnswer AnswerApi(std::string_view path, const Query& query, std::vector<ClusterView> clusters,
                    Moment now) {
  const auto kept = std::make_shared<const std::vector<ClusterView>>(std::move(clusters));
  try {
    return Measure(200, AnswerPath(path, query, *kept, now), kept);
  } catch (const Refusal& refusal) {
    return Measure(refusal.status, ErrorJson(refusal.code, refusal.what()), nullptr);
  }
}

}  // namespace lagwatch::render
