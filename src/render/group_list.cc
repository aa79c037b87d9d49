#include "render/group_list.h"

#include <algorithm>
#include <tuple>
#include <vector>

#include "model/report_queries.h"
#include "render/recent_rebalances.h"

namespace lagwatch::render {
namespace {

// Below this, a healthy group's lag changes too quickly to sort by.
constexpr double kNotableSeconds = 60;

bool GroupNameBefore(const GroupRow& a, const GroupRow& b) {
  return NameBefore(a.group->name, b.group->name);
}

// Like IsWorse, except that healthy groups keep their places from poll to poll.
bool GroupTroubleBefore(const GroupRow& a, const GroupRow& b) {
  if (a.group->status != b.group->status) return a.group->status < b.group->status;
  const auto weight = [](const GroupRow& row) {
    const GroupReport& group = *row.group;
    const bool notable = IsTrouble(group.status) || group.seconds >= kNotableSeconds;
    return std::tuple(CountRecentRebalances(group, row.cluster->report->taken.wall).AreFrequent(),
                      notable ? group.seconds : std::nullopt);
  };
  const auto order = weight(a) <=> weight(b);
  return order != 0 ? order > 0 : GroupNameBefore(a, b);
}

template <auto Key>
auto OfGroup(const GroupRow& row) {
  return std::invoke(Key, *row.group);
}

constexpr Order<GroupRow> kGroupOrders[] = {
    {"status", [](const GroupRow& a, const GroupRow& b) { return IsWorse(*a.group, *b.group); }},
    {"trouble", GroupTroubleBefore},
    {"name", GroupNameBefore},
    LargestFirst<GroupRow, OfGroup<&GroupReport::seconds>>("lag_seconds"),
    LargestFirst<GroupRow, OfGroup<&GroupReport::lag_sum>>("lag"),
    LargestFirst<GroupRow, OfGroup<MemberCount>>("members"),
    LargestFirst<GroupRow, OfGroup<&GroupReport::rebalances>>("rebalances"),
};

bool GroupMatches(const GroupReport& group, const Search& search) {
  const auto in_topic = [&](const TopicLag& topic) { return search.IsIn(topic.topic); };
  return search.IsIn(group.name) || std::ranges::any_of(group.topics, in_topic) ||
         (group.labels && search.IsIn(*group.labels));
}

}  // namespace

bool IsWorse(const GroupReport& a, const GroupReport& b) {
  return std::tie(a.status, b.seconds, b.lag_sum) < std::tie(b.status, a.seconds, a.lag_sum);
}

std::span<const Order<GroupRow>> GroupOrders() { return kGroupOrders; }

GroupList ListGroups(std::span<const ClusterView* const> clusters, const ListQuery<GroupRow>& query,
                     const std::set<Status>& statuses) {
  GroupList list;
  std::vector<GroupRow> rows;
  for (const ClusterView* cluster : clusters) {
    for (const GroupReport& group : cluster->report->groups) {
      if (!GroupMatches(group, query.search)) continue;
      ++list.statuses[group.status];
      if (statuses.empty() || statuses.contains(group.status)) rows.push_back({cluster, &group});
    }
  }
  list.groups = Rank(rows, query);
  return list;
}

}  // namespace lagwatch::render
