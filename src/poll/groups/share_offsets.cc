#include "poll/groups/share_offsets.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>

#include "poll/groups/batches.h"

namespace lagwatch::poll {
namespace {

using kafka::DescribeShareGroupOffsets;

// The coordinator has each partition's state read, which takes far longer than a commit does.
constexpr std::size_t kSharePartitionsPerBatch = 500;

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
  std::map<BrokerId, Groups> by_coordinator;
  for (const auto [place, query] : std::views::enumerate(queries)) {
    GroupAnswer& answer = answers[place];
    if (!answer.commits || answer.kind.or_else([&] { return query.kind; }) != GroupKind::kShare)
      continue;
    answer.commits = std::unexpected(kafka::Error::kTimedOut);
    groups[query.id] = {&query, &answer};
    by_coordinator[*answer.coordinator].push_back(place);
  }
  if (groups.empty()) return;

  ClusterClient& client = poll.session.share_coordinators;
  client.SetBrokers(poll.Client().Addresses());
  for (auto& [broker, coordinated] : by_coordinator) {
    BrokerLink& link = client.Links().at(broker);
    link.GiveNewChance();
    std::ranges::stable_sort(coordinated, {},
                             [&](std::size_t place) { return queries[place].last_answered; });
    const std::size_t most = link.BatchSize(kSharePartitionsPerBatch);
    for (const Groups& batch : InBatches(coordinated, queries, most, most)) {
      DescribeShareGroupOffsets request;
      for (const std::size_t place : batch) request.groups.push_back({queries[place].id});
      client.Send<DescribeShareGroupOffsets>(broker, std::move(request),
                                             std::bind_front(TakeShareOffsets, std::cref(groups)));
    }
  }
  client.Await(deadline);
}

}  // namespace lagwatch::poll
