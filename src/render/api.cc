#include "render/api.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <set>
#include <stdexcept>
#include <vector>

#include "render/json.h"
#include "render/summary.h"

namespace lagwatch::render {
namespace {

constexpr std::size_t kDefaultLimit = 100;
constexpr std::size_t kMaxLimit = 1000;

struct Refusal : std::runtime_error {
  Refusal(int http_status, const char* error_code, const std::string& message)
      : std::runtime_error(message), status(http_status), code(error_code) {}

  int status;
  const char* code;
};

[[noreturn]] void RefuseParameter(std::string_view name, std::string_view problem) {
  throw Refusal(400, "bad_parameter", absl::StrCat(name, ": ", problem));
}

std::size_t IndexOf(std::string_view name, std::string_view value,
                    const std::vector<std::string_view>& choices) {
  const auto found = std::ranges::find(choices, value);
  if (found == choices.end()) RefuseParameter(name, "use one of " + absl::StrJoin(choices, ", "));
  return found - choices.begin();
}

class Parameters {
 public:
  Parameters(const Query& query, const std::vector<std::string_view>& known) : query_(query) {
    for (const auto& [name, value] : query) {
      if (known.empty()) RefuseParameter(name, "this path takes no parameters");
      if (!std::ranges::contains(known, name))
        RefuseParameter(name, "unknown; this path takes " + absl::StrJoin(known, ", "));
      if (query.count(name) > 1) RefuseParameter(name, "give it once");
    }
  }

  [[nodiscard]] std::optional<std::string> Text(const std::string& name) const {
    const auto found = query_.find(name);
    return found == query_.end() ? std::nullopt : std::optional(found->second);
  }

  // The first of `choices` is the default.
  [[nodiscard]] std::size_t Choice(const std::string& name,
                                   const std::vector<std::string_view>& choices) const {
    const auto text = Text(name);
    return text ? IndexOf(name, *text, choices) : 0;
  }

  [[nodiscard]] bool Boolean(const std::string& name) const {
    return Choice(name, {"false", "true"}) == 1;
  }

  [[nodiscard]] Window Page() const {
    Window window{.limit = kDefaultLimit};
    if (const auto text = Text("offset"); text && !absl::SimpleAtoi(*text, &window.offset))
      RefuseParameter("offset", "use a whole number from 0");
    if (const auto text = Text("limit");
        text && (!absl::SimpleAtoi(*text, &window.limit) || window.limit > kMaxLimit))
      RefuseParameter("limit", absl::StrCat("use a whole number from 0 to ", kMaxLimit));
    return window;
  }

 private:
  const Query& query_;
};

// Those that have been polled, of the one that `cluster` names or else of all.
std::vector<const ClusterView*> Select(std::span<const ClusterView> clusters,
                                       const Parameters& parameters) {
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

std::set<Status> WantedStatuses(const Parameters& parameters) {
  std::set<Status> wanted;
  std::vector<std::string_view> names;
  names.reserve(kStatusCount);
  for (int status = 0; status < kStatusCount; ++status)
    names.push_back(Name(static_cast<Status>(status)));
  const std::string given = parameters.Text("status").value_or("");
  for (const std::string_view name : absl::StrSplit(given, ',', absl::SkipEmpty()))
    wanted.insert(static_cast<Status>(IndexOf("status", name, names)));
  return wanted;
}

bool Mentions(const GroupReport& group, std::string_view words) {
  const auto in = [&](std::string_view text) { return absl::StrContainsIgnoreCase(text, words); };
  return words.empty() || in(group.name) ||
         std::ranges::any_of(group.topics, in, &TopicLag::topic) ||
         (group.labels && std::ranges::any_of(*group.labels, in, &Labels::value_type::second));
}

struct Order {
  std::string_view name;
  bool (*before)(const GroupReport&, const GroupReport&);
};

template <auto Key>
bool Larger(const GroupReport& a, const GroupReport& b) {
  return std::invoke(Key, a) > std::invoke(Key, b);
}

constexpr Order kOrders[] = {
    {"status", IsWorse},
    {"name", [](const GroupReport& a, const GroupReport& b) { return a.name < b.name; }},
    {"lag_seconds", Larger<&GroupReport::seconds>},
    {"lag", Larger<&GroupReport::lag_sum>},
    {"members", Larger<MemberCount>},
    {"rebalances", Larger<&GroupReport::rebalances>},
};

// Puts only the rows of `window` in their places, which is far quicker than sorting all.
std::span<const GroupRow> Rank(std::span<GroupRow> rows, Window window,
                               const Parameters& parameters) {
  std::vector<std::string_view> names;
  for (const Order& order : kOrders) names.push_back(order.name);
  const auto before = kOrders[parameters.Choice("sort", names)].before;
  const auto less = [before, reverse = parameters.Boolean("reverse")](GroupRow a, GroupRow b) {
    if (reverse) std::swap(a, b);
    if (before(*a.group, *b.group)) return true;
    // Clusters, and the groups of each, lie in memory in the order of their names.
    return !before(*b.group, *a.group) &&
           std::pair(a.cluster, a.group) < std::pair(b.cluster, b.group);
  };
  const std::span<GroupRow> shown = window.Of(rows);
  std::ranges::nth_element(rows, shown.begin(), less);
  std::ranges::partial_sort(shown.begin(), shown.end(), rows.end(), less);
  return shown;
}

std::string Groups(const Query& query, std::span<const ClusterView> clusters) {
  const Parameters parameters(
      query, {"cluster", "search", "status", "sort", "reverse", "offset", "limit", "history"});
  const std::string search = parameters.Text("search").value_or("");
  const std::set<Status> wanted = WantedStatuses(parameters);
  GroupList list{.with_history = parameters.Boolean("history")};
  std::vector<GroupRow> rows;
  for (const ClusterView* cluster : Select(clusters, parameters)) {
    for (const GroupReport& group : cluster->report->groups) {
      if (!Mentions(group, search)) continue;
      ++list.statuses[group.status];
      if (wanted.empty() || wanted.contains(group.status)) rows.push_back({cluster, &group});
    }
  }
  list.total = rows.size();
  list.rows = Rank(rows, parameters.Page(), parameters);
  return GroupsJson(list);
}

const GroupReport* FindById(const Report& report, const std::string& id) {
  const auto found = std::ranges::find(
      report.groups, id, [](const GroupReport& group) { return GroupId(group.name); });
  return found == report.groups.end() ? nullptr : &*found;
}

// The name is a parameter, because a path cannot hold "", "." or "..".
std::string Group(const Query& query, std::span<const ClusterView> clusters) {
  const Parameters parameters(query, {"name", "id", "cluster", "offset", "limit"});
  const auto name = parameters.Text("name");
  const auto id = parameters.Text("id");
  if (name.has_value() == id.has_value()) RefuseParameter("name", "give either name or id");
  const Window partitions = parameters.Page();

  std::vector<GroupRow> found;
  bool all_up =
      parameters.Text("cluster") || !std::ranges::contains(clusters, nullptr, &ClusterView::report);
  for (const ClusterView* cluster : Select(clusters, parameters)) {
    const Report& report = *cluster->report;
    all_up = all_up && report.up;
    if (const GroupReport* group = name ? FindGroup(report, *name) : FindById(report, *id))
      found.push_back({cluster, group});
  }
  if (found.size() > 1) RefuseParameter("cluster", "several clusters have this group; name one");
  if (!found.empty()) return GroupJson(found.front(), partitions);
  if (!all_up) {
    throw Refusal(503, "cluster_down", "Kafka does not answer, so the group cannot be looked up");
  }
  throw Refusal(404, "unknown_group",
                absl::StrCat("no watched group has the ", name ? "name" : "id", " \"",
                             name ? *name : *id, "\""));
}

}  // namespace

ApiAnswer AnswerApi(std::string_view path, const Query& query,
                    std::span<const ClusterView> clusters, Moment now) {
  try {
    if (path == "/api/v1/groups") return {.json = Groups(query, clusters)};
    if (path == "/api/v1/group") return {.json = Group(query, clusters)};
    if (path != "/api/v1/clusters") {
      throw Refusal(404, "unknown_path",
                    "the paths are /api/v1/clusters, /api/v1/groups and /api/v1/group?name=NAME");
    }
    const Parameters none(query, {});
    return {.json = ClustersJson(clusters, now)};
  } catch (const Refusal& refusal) {
    return {.status = refusal.status, .json = ErrorJson(refusal.code, refusal.what())};
  }
}

}  // namespace lagwatch::render
