#include "poll/groups/share_offsets.h"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <utility>
#include <vector>

namespace lagwatch::poll {
namespace {

using kafka::DescribeShareGroupOffsets;

struct ShareGroup {
  const GroupQuery* query;
  GroupAnswer* answer;
};

// With this many groups, it costs less to take their answers in bulk than to wake for each.
constexpr std::size_t kManyShareGroups = 50;
constexpr Duration kTimeBetweenBulks{50};

// Null for a group that has been deleted and made anew since, as its epoch shows.
const Commits* EarlierOffsets(ShareGroup group) {
  const auto& description = group.answer->description;
  const bool is_new = description && (*description)->epoch < group.query->last_epoch;
  return is_new ? nullptr : group.query->last_commits;
}

void TakeShareOffsets(ShareGroup group, const DescribeShareGroupOffsets& /*asked*/,
                      kafka::Result<DescribeShareGroupOffsets::Response>& response,
                      Exchange& exchange) {
  kafka::Result<Commits> commits =
      std::unexpected(response.error_or(kafka::Error::kMalformedAnswer));
  if (response && response->groups.size() == 1 && response->groups.front().id == group.query->id)
    commits = ToCommits(response->groups.front(), EarlierOffsets(group));
  group.answer->asked = exchange.asked;
  if (commits) {
    group.answer->commits = std::make_shared<const Commits>(std::move(*commits));
  } else {
    group.answer->commits = std::unexpected(commits.error());
    NoteGroupError(commits.error(), exchange);
  }
}

bool IsUnanswered(const ShareGroup& group) {
  return group.answer->commits.error_or(kafka::Error::kNone) == kafka::Error::kTimedOut;
}

}  // namespace

void ReadShareOffsets(const PollContext& poll, std::span<const GroupQuery> queries,
                      std::span<GroupAnswer> answers, Instant deadline) {
  std::map<BrokerId, std::vector<ShareGroup>> by_coordinator;
  for (const auto [query, answer] : std::views::zip(queries, answers)) {
    const std::optional<GroupKind> kind = answer.kind ? answer.kind : query.kind;
    if (!answer.commits || kind != GroupKind::kShare) continue;
    answer.commits = std::unexpected(kafka::Error::kTimedOut);
    by_coordinator[*answer.coordinator].push_back({&query, &answer});
  }
  if (by_coordinator.empty()) return;

  ClusterClient& client = poll.session.share_coordinators;
  client.SetBrokers(poll.Client().Addresses());
  bool many = false;
  for (auto& [broker, groups] : by_coordinator) {
    many |= groups.size() >= kManyShareGroups;
    client.Links().at(broker).AllowRetry();
    std::ranges::stable_sort(groups, {}, [](ShareGroup group) {
      return std::pair(group.query->goes_last, group.query->last_answered);
    });
    // One group a request. Kafka 4.4 works on a request's groups at once, fails those that find its
    // connection to a leader in use, and tries them again only after two seconds, then four.
    for (const ShareGroup group : groups) {
      client.Send<DescribeShareGroupOffsets>(broker, {.groups = {{group.query->id}}},
                                             std::bind_front(TakeShareOffsets, group));
    }
  }
  client.Await(deadline, many ? kTimeBetweenBulks : Duration(0));
  for (const auto& [broker, groups] : by_coordinator) {
    const auto first_unanswered = std::ranges::find_if(groups, IsUnanswered);
    if (first_unanswered != groups.end() && !client.CanAsk(broker))
      first_unanswered->answer->held_up_others = true;
  }
}

}  // namespace lagwatch::poll
