#include "poll/groups/share_offsets.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>

namespace lagwatch::poll {
namespace {

using kafka::DescribeShareGroupOffsets;

// For each group the coordinator sends requests of its own.
constexpr std::size_t kShareGroupsPerRequest = 200;

struct ShareGroup {
  const GroupQuery* query;
  GroupAnswer* answer;
};

using ShareGroups = std::unordered_map<std::string_view, ShareGroup>;  // By id.

void TakeShareOffsets(const ShareGroups& groups, const DescribeShareGroupOffsets& asked,
                      kafka::Result<DescribeShareGroupOffsets::Response>& response,
                      Exchange& exchange) {
  if (!response) {
    for (const auto& [id] : asked.groups)
      groups.at(id).answer->commits = std::unexpected(response.error());
    return NoteGroupError(response.error(), exchange);
  }
  for (const DescribeShareGroupOffsets::Response::Group& described : response->groups) {
    const auto group = groups.find(described.id);
    if (group == groups.end()) continue;
    const auto& [query, answer] = group->second;
    answer->asked = exchange.asked;
    answer->commits = ToCommits(described, query->last_commits).transform([](Commits commits) {
      return std::make_shared<const Commits>(std::move(commits));
    });
    if (!answer->commits) NoteGroupError(answer->commits.error(), exchange);
  }
}

}  // namespace

void ReadShareOffsets(const PollContext& poll, std::span<const GroupQuery> queries,
                      std::span<GroupAnswer> answers, Instant deadline) {
  ShareGroups groups;
  std::map<BrokerId, std::vector<const GroupQuery*>> by_coordinator;
  for (const auto [query, answer] : std::views::zip(queries, answers)) {
    if (!answer.commits || answer.kind.or_else([&] { return query.kind; }) != GroupKind::kShare)
      continue;
    answer.commits = std::unexpected(kafka::Error::kTimedOut);
    groups[query.id] = {&query, &answer};
    by_coordinator[*answer.coordinator].push_back(&query);
  }
  if (groups.empty()) return;

  ClusterClient& client = poll.session.share_coordinators;
  client.SetBrokers(poll.Client().Addresses());
  for (auto& [broker, coordinated] : by_coordinator) {
    client.Links().at(broker).GiveNewChance();
    std::ranges::stable_sort(coordinated, {}, &GroupQuery::last_answered);
    for (const auto batch : coordinated | std::views::chunk(kShareGroupsPerRequest)) {
      DescribeShareGroupOffsets request;
      for (const GroupQuery* query : batch) request.groups.push_back({query->id});
      client.Send<DescribeShareGroupOffsets>(broker, std::move(request),
                                             std::bind_front(TakeShareOffsets, std::cref(groups)));
    }
  }
  client.Await(deadline);
}

}  // namespace lagwatch::poll
