#include "poll/groups/group_reader.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace lagwatch::poll {
namespace {

using kafka::ConsumerGroupDescribe;
using kafka::DescribeGroups;
using kafka::Error;
using kafka::OffsetFetch;

// So that no request holds a broker's thread for long.
constexpr std::size_t kGroupsPerBatch = 2000;
constexpr std::size_t kCommitsPerBatch = 20'000;
// Where each group takes a request of its own, few are described that then get no turn.
constexpr std::size_t kGroupsPerBatchOfOldBroker = 50;

using Group = std::size_t;  // A place among the queries.
using Groups = std::vector<Group>;
using GroupsByBroker = std::map<BrokerId, Groups>;

class GroupReader {
 public:
  GroupReader(const PollContext& poll, std::span<const GroupQuery> queries, Instant deadline)
      : client_(poll.Client()),
        queries_(queries),
        began_(poll.Now()),
        deadline_(deadline),
        answers_(queries.size()) {
    places_.reserve(queries.size());
    for (Group group = 0; group < queries.size(); ++group) places_[queries[group].id] = group;
  }

  std::vector<GroupAnswer> Read() && {
    AskKnownCoordinators();
    Groups lost = FindLost();
    if (!lost.empty()) Search(lost);
    for (GroupAnswer& answer : answers_) {
      if (!answer.commits) answer.description = std::unexpected(answer.commits.error());
    }
    return std::move(answers_);
  }

 private:
  void AskKnownCoordinators() {
    Groups order(queries_.size());
    std::ranges::iota(order, Group{0});
    std::ranges::stable_sort(order, {}, [&](Group group) { return queries_[group].last_answered; });
    GroupsByBroker by_broker;
    for (const Group group : order) {
      if (const auto broker = queries_[group].coordinator) by_broker[*broker].push_back(group);
    }
    for (const auto& [broker, groups] : by_broker) {
      for (const Groups& batch : Batches(broker, groups)) {
        // Commits matter most, but an old broker's many requests for them may take all the time.
        if (IsOld(broker)) Describe(broker, batch);
        FetchCommits(broker, batch, /*searching=*/false);
        if (!IsOld(broker)) Describe(broker, batch);
      }
    }
    // A slow broker must leave some time to search for the groups that have moved.
    client_.Await(deadline_ - ((deadline_ - began_) / 8));
  }

  [[nodiscard]] Groups FindLost() const {
    Groups lost;
    for (Group group = 0; group < queries_.size(); ++group) {
      const GroupQuery& query = queries_[group];
      const auto& commits = answers_[group].commits;
      const bool has_lead = query.likeliest && query.likeliest != query.coordinator;
      if (commits || (!has_lead && !query.may_search)) continue;
      if (IsMoved(commits.error()) || !client_.CanAsk(query.coordinator)) lost.push_back(group);
    }
    return lost;
  }

  void Search(const Groups& lost) {
    for (const Group group : lost) answers_[group] = {.searched = queries_[group].may_search};
    AskOthers(lost, /*likeliest=*/true);
    AskOthers(lost, /*likeliest=*/false);

    GroupsByBroker found;
    for (const Group group : lost) {
      if (const auto broker = answers_[group].coordinator) found[*broker].push_back(group);
    }
    for (const auto& [broker, groups] : found) {
      for (const Groups& batch : Batches(broker, groups)) Describe(broker, batch);
    }
    client_.Await(deadline_);
  }

  void AskOthers(const Groups& lost, bool likeliest) {
    for (const auto& [broker, link] : client_.Links()) {
      Groups groups;
      for (const Group group : lost) {
        const GroupQuery& query = queries_[group];
        const auto& commits = answers_[group].commits;
        const bool still_lost = !commits && commits.error() == Error::kTimedOut;
        const bool has_turn =
            broker == query.likeliest ? likeliest : !likeliest && query.may_search;
        if (still_lost && has_turn && broker != query.coordinator) groups.push_back(group);
      }
      for (const Groups& batch : Batches(broker, groups))
        FetchCommits(broker, batch, /*searching=*/true);
    }
    client_.Await(deadline_);
  }

  [[nodiscard]] bool IsOld(BrokerId broker) const {
    const auto version = client_.Links().at(broker).Version(OffsetFetch::kApi);
    return version && *version < OffsetFetch::kFirstWithManyGroups;
  }

  [[nodiscard]] std::vector<Groups> Batches(BrokerId broker, const Groups& groups) const {
    if (!client_.CanAsk(broker)) return {};
    const BrokerLink& link = client_.Links().at(broker);
    const std::size_t most_groups =
        IsOld(broker) ? kGroupsPerBatchOfOldBroker : link.BatchSize(kGroupsPerBatch);
    const std::size_t most_commits = link.BatchSize(kCommitsPerBatch);
    std::vector<Groups> batches;
    std::size_t commits = 0;
    for (const Group group : groups) {
      const std::size_t size = std::min(queries_[group].expected_commits, most_commits + 1);
      commits += size;
      if (batches.empty() || batches.back().size() == most_groups || commits > most_commits) {
        batches.emplace_back();
        commits = size;
      }
      batches.back().push_back(group);
    }
    return batches;
  }

  // None for an id that was not asked about.
  [[nodiscard]] std::optional<Group> Find(std::string_view id) const {
    const auto place = places_.find(id);
    return place == places_.end() ? std::nullopt : std::optional(place->second);
  }

  void FetchCommits(BrokerId broker, const Groups& batch, bool searching) {
    OffsetFetch request;
    request.groups.reserve(batch.size());
    for (const Group group : batch) request.groups.push_back({queries_[group].id});
    client_.Send<OffsetFetch>(
        broker, std::move(request),
        [this, searching](const OffsetFetch& asked, auto& response, Exchange& exchange) {
          if (!response) {
            for (const auto& [id] : asked.groups)
              TakeCommits(id, std::unexpected(response.error()), searching, exchange);
            return;
          }
          for (const OffsetFetch::Response::Group& group : response->groups) {
            // Old versions answer for one group, and do not name it.
            const bool unnamed = asked.groups.size() == 1 && group.id.empty();
            TakeCommits(unnamed ? asked.groups.front().id : group.id, ToCommits(group), searching,
                        exchange);
          }
        });
  }

  void TakeCommits(std::string_view id, kafka::Result<Commits> commits, bool searching,
                   Exchange& exchange) {
    const std::optional<Group> group = Find(id);
    if (!group || answers_[*group].commits) return;
    GroupAnswer& answer = answers_[*group];
    if (commits) {
      answer.commits = std::make_shared<const Commits>(std::move(*commits));
      answer.coordinator = exchange.broker;
      answer.asked = exchange.asked;
    } else if (!searching || !IsMoved(commits.error())) {  // All but one say that in a search.
      answer.commits = std::unexpected(commits.error());
      NoteError(commits.error(), exchange);
    }
  }

  // The directory logs a group that is too large, by name.
  static void NoteError(Error error, Exchange& exchange) {
    if (error != Error::kAnswerTooLarge) exchange.Note(error);
  }

  void Describe(BrokerId broker, const Groups& batch) {
    DescribeGroups classic;
    ConsumerGroupDescribe modern;
    for (const Group group : batch) {
      const GroupQuery& query = queries_[group];
      if (query.describe == DescribeWith::kDescribeGroups) classic.groups.push_back(query.id);
      if (query.describe == DescribeWith::kConsumerGroupDescribe) modern.groups.push_back(query.id);
    }
    SendDescribe<DescribeGroups, ConsumerGroupDescribe>(broker, std::move(classic), true);
    SendDescribe<ConsumerGroupDescribe, DescribeGroups>(broker, std::move(modern), true);
  }

  // The groups that a `first_try` does not find are asked for with the Other request.
  template <typename Request, typename Other>
  void SendDescribe(BrokerId broker, Request request, bool first_try) {
    if (request.groups.empty()) return;
    client_.Send<Request>(
        broker, std::move(request),
        [this, first_try](const Request& asked, auto& response, Exchange& exchange) {
          Other not_found;
          const auto fail = [&](std::string_view id, Error error) {
            const std::optional<Group> group = Find(id);
            if (!group) return;
            const bool absent = IsNotFound<Request>(error);
            if (absent && first_try) return not_found.groups.push_back(queries_[*group].id);
            answers_[*group].description =
                std::unexpected(absent ? Error::kGroupIdNotFound : error);
            if (!absent) NoteError(error, exchange);
          };
          if (response) {
            for (auto& group : response->groups) {
              kafka::Result<GroupDescription> described = ToDescription(group);
              if (described) {
                TakeDescription(group.id, std::move(*described));
              } else {
                fail(group.id, described.error());
              }
            }
          } else {
            for (const std::string_view id : asked.groups) fail(id, response.error());
          }
          SendDescribe<Other, Request>(exchange.broker, std::move(not_found), false);
        });
  }

  // A broker that lacks the consumer protocol, or has it switched off, has no such group.
  template <typename Request>
  static bool IsNotFound(Error error) {
    return error == Error::kGroupIdNotFound ||
           (error == Error::kUnsupportedVersion && std::is_same_v<Request, ConsumerGroupDescribe>);
  }

  void TakeDescription(std::string_view id, GroupDescription described) {
    if (const std::optional<Group> group = Find(id))
      answers_[*group].description = std::make_unique<GroupDescription>(std::move(described));
  }

  ClusterClient& client_;
  const std::span<const GroupQuery> queries_;
  const Instant began_;
  const Instant deadline_;
  std::vector<GroupAnswer> answers_;
  std::unordered_map<std::string_view, Group> places_;  // By id.
};

}  // namespace

std::vector<GroupAnswer> ReadGroups(const PollContext& poll, std::span<const GroupQuery> queries,
                                    Instant deadline) {
  return GroupReader(poll, queries, deadline).Read();
}

}  // namespace lagwatch::poll
