#include "poll/groups/group_reader.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "poll/groups/share_offsets.h"

namespace lagwatch::poll {
namespace {

using kafka::ConsumerGroupDescribe;
using kafka::DescribeGroups;
using kafka::Error;
using kafka::OffsetFetch;
using kafka::ShareGroupDescribe;
using kafka::StreamsGroupDescribe;

constexpr int kGroupKinds = std::to_underlying(GroupKind::kShare) + 1;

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
    return std::move(answers_);
  }

 private:
  // One request's try at describing some groups.
  struct Attempt {
    GroupKind kind;
    bool is_last;
    std::vector<std::string_view> not_found;
  };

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
      NoteGroupError(commits.error(), exchange);
    }
  }

  void Describe(BrokerId broker, const Groups& batch) {
    std::map<GroupKind, std::vector<std::string_view>> by_kind;
    for (const Group group : batch) {
      const GroupQuery& query = queries_[group];
      if (query.describe) by_kind[query.kind.value_or(GroupKind::kClassic)].push_back(query.id);
    }
    for (auto& [kind, ids] : by_kind) DescribeAs(kind, kGroupKinds - 1, broker, std::move(ids));
  }

  // The groups that are not of `kind` are tried as each of the next `kinds_left` kinds.
  void DescribeAs(GroupKind kind, int kinds_left, BrokerId broker,
                  std::vector<std::string_view> ids) {
    switch (kind) {
      case GroupKind::kClassic:
        SendDescribe(kind, kinds_left, broker, DescribeGroups{std::move(ids)});
        break;
      case GroupKind::kConsumer:
        SendDescribe(kind, kinds_left, broker, ConsumerGroupDescribe{std::move(ids)});
        break;
      case GroupKind::kStreams:
        SendDescribe(kind, kinds_left, broker, StreamsGroupDescribe{std::move(ids)});
        break;
      case GroupKind::kShare:
        SendDescribe(kind, kinds_left, broker, ShareGroupDescribe{std::move(ids)});
        break;
    }
  }

  template <typename Request>
  void SendDescribe(GroupKind kind, int kinds_left, BrokerId broker, Request request) {
    client_.Send<Request>(
        broker, std::move(request),
        [this, kind, kinds_left](const Request& asked, auto& response, Exchange& exchange) {
          Attempt attempt{.kind = kind, .is_last = kinds_left == 0};
          if (response) {
            for (auto& group : response->groups)
              TakeDescription(group.id, Convert(group), attempt, exchange);
          } else {
            for (const std::string_view id : asked.groups)
              TakeDescription(id, std::unexpected(response.error()), attempt, exchange);
          }
          if (attempt.not_found.empty()) return;
          const auto next = static_cast<GroupKind>((std::to_underlying(kind) + 1) % kGroupKinds);
          DescribeAs(next, kinds_left - 1, exchange.broker, std::move(attempt.not_found));
        });
  }

  static kafka::Result<GroupDescription> Convert(auto& group) { return ToDescription(group); }
  kafka::Result<GroupDescription> Convert(StreamsGroupDescribe::Response::Group& group) {
    return ToDescription(group, room_for_tasks_);
  }

  void TakeDescription(std::string_view id, kafka::Result<GroupDescription> described,
                       Attempt& attempt, Exchange& exchange) {
    const std::optional<Group> group = Find(id);
    if (!group) return;
    GroupAnswer& answer = answers_[*group];
    const Error error = described.error_or(Error::kNone);
    // A broker that lacks a protocol, or has it switched off, has no such group.
    const bool absent = error == Error::kGroupIdNotFound || (error == Error::kUnsupportedVersion &&
                                                             attempt.kind != GroupKind::kClassic);
    // Kafka looks at the topics only of a group that it has found.
    if (described || error == Error::kTopicAuthorizationFailed) answer.kind = attempt.kind;
    if (described) {
      answer.description = std::make_unique<GroupDescription>(std::move(*described));
    } else if (!absent) {
      answer.description = std::unexpected(error);
      NoteGroupError(error, exchange);
    } else if (attempt.is_last) {
      answer.description = std::unexpected(Error::kGroupIdNotFound);
    } else {
      attempt.not_found.push_back(queries_[*group].id);
    }
  }

  ClusterClient& client_;
  const std::span<const GroupQuery> queries_;
  const Instant began_;
  const Instant deadline_;
  std::vector<GroupAnswer> answers_;
  std::unordered_map<std::string_view, Group> places_;  // By id.
  std::size_t room_for_tasks_ = kafka::kMaxDecodedBytes;
};

// Kafka answers "no offsets" for a group of another kind than the request is about.
bool IsOfDoubtfulKind(const GroupQuery& query, const GroupAnswer& answer) {
  if (!query.describe || !answer.commits || !(*answer.commits)->empty()) return false;
  const Error error = answer.description.error_or(Error::kNone);
  return error == Error::kTimedOut || error == Error::kCoordinatorLoadInProgress || IsMoved(error);
}

}  // namespace

std::string_view ProtocolOf(GroupKind kind) {
  static constexpr std::array kProtocols{kClassicProtocol, kConsumerProtocol, kStreamsProtocol,
                                         kShareProtocol};
  return kProtocols.at(std::to_underlying(kind));
}

std::optional<GroupKind> KindOf(std::string_view protocol) {
  if (protocol.empty()) return std::nullopt;
  if (protocol == kConsumerProtocol) return GroupKind::kConsumer;
  if (protocol == kStreamsProtocol) return GroupKind::kStreams;
  return protocol == kShareProtocol ? GroupKind::kShare : GroupKind::kClassic;
}

const kafka::Api& RequestThatDescribes(GroupKind kind) {
  static constexpr std::array kRequests{&DescribeGroups::kApi, &ConsumerGroupDescribe::kApi,
                                        &StreamsGroupDescribe::kApi, &ShareGroupDescribe::kApi};
  return *kRequests.at(std::to_underlying(kind));
}

void NoteGroupError(Error error, Exchange& exchange) {
  if (error != Error::kAnswerTooLarge) exchange.Note(error);
}

std::vector<GroupAnswer> ReadGroups(const PollContext& poll, std::span<const GroupQuery> queries,
                                    Instant deadline) {
  const auto is_share_group = [](const GroupQuery& query) {
    return query.kind == GroupKind::kShare;
  };
  const Duration for_share_groups =
      std::ranges::any_of(queries, is_share_group) ? (deadline - poll.Now()) / 4 : Duration(0);
  std::vector<GroupAnswer> answers = GroupReader(poll, queries, deadline - for_share_groups).Read();
  ReadShareOffsets(poll, queries, answers, deadline);
  for (const auto [query, answer] : std::views::zip(queries, answers)) {
    if (IsOfDoubtfulKind(query, answer)) answer.commits = std::unexpected(Error::kTimedOut);
    if (!answer.commits) answer.description = std::unexpected(answer.commits.error());
  }
  return answers;
}

}  // namespace lagwatch::poll
