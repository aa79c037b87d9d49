#include "poll/topics/offset_queries.h"

#include <algorithm>
#include <cassert>
#include <map>
#include <utility>

namespace lagwatch::poll {
namespace {

using kafka::ListOffsets;

struct Batch {
  void Add(const OffsetQuery& query, std::size_t index) {
    if (request.topics.empty() || request.topics.back().name != query.topic) {
      assert(request.topics.empty() || request.topics.back().name < query.topic);
      request.topics.push_back({.name = query.topic});
      first_of_topic.push_back(queries.size());
    }
    auto& partitions = request.topics.back().partitions;
    assert(partitions.empty() || partitions.back().index <= query.partition);
    partitions.push_back({query.partition, query.timestamp});
    queries.push_back(index);
  }

  ListOffsets request;
  std::vector<std::size_t> queries;         // Of each partition, in the request's order.
  std::vector<std::size_t> first_of_topic;  // Places in `queries`.
};

FoundOffset ToFound(const ListOffsets::Response::Partition& answer, const Exchange& exchange) {
  FoundOffset found{
      .offset = Offset{answer.offset}, .asked = exchange.asked, .answered = exchange.answered};
  if (answer.timestamp >= 0) found.timestamp = WallTime(Duration(answer.timestamp));
  return found;
}

// A response need not be in the request's order, and what was not asked for is passed over.
void Distribute(const Batch& batch, const ListOffsets& request,
                const ListOffsets::Response& response, Exchange& exchange,
                const OffsetHandler& found) {
  for (const auto& [name, answers] : response.topics) {
    const auto topic =
        std::ranges::lower_bound(request.topics, name, {}, &ListOffsets::Topic::name);
    if (topic == request.topics.end() || topic->name != name) continue;
    const auto& asked = topic->partitions;
    const std::size_t first = batch.first_of_topic[topic - request.topics.begin()];
    for (const ListOffsets::Response::Partition& answer : answers) {
      const auto place =
          std::ranges::lower_bound(asked, answer.index, {}, &ListOffsets::Partition::index);
      if (place == asked.end() || place->index != answer.index) continue;
      if (answer.error == kafka::Error::kNone) {
        found(batch.queries[first + (place - asked.begin())], ToFound(answer, exchange));
      } else {
        exchange.Note(answer.error);
      }
    }
  }
}

void Send(ClusterClient& client, BrokerId leader, Batch batch, const OffsetHandler& found) {
  ListOffsets request = std::exchange(batch.request, {});
  client.Send<ListOffsets>(leader, std::move(request),
                           [batch = std::move(batch), found](const ListOffsets& asked,
                                                             auto& response, Exchange& exchange) {
                             if (!response) {
                               exchange.Note(response.error());
                               return;
                             }
                             Distribute(batch, asked, *response, exchange, found);
                           });
}

}  // namespace

void SendOffsetQueries(ClusterClient& client, std::span<const OffsetQuery> queries,
                       const OffsetBatching& batching, const OffsetHandler& found) {
  std::map<BrokerId, std::vector<std::size_t>> by_leader;
  for (std::size_t index = 0; index < queries.size(); ++index) {
    if (const auto leader = queries[index].leader) by_leader[*leader].push_back(index);
  }
  for (const auto& [leader, indices] : by_leader) {
    if (!client.CanAsk(leader)) continue;
    const std::size_t size = client.Links().at(leader).BatchSize(batching.partitions_per_request);
    std::vector<Batch> batches;
    for (const std::size_t index : indices) {
      if (batches.empty() || batches.back().queries.size() == size)
        batches.push_back({.request = {.read_committed = batching.read_committed}});
      batches.back().Add(queries[index], index);
    }
    for (std::size_t sent = 0; sent < batches.size(); ++sent)
      Send(client, leader, std::move(batches[(batching.rotation + sent) % batches.size()]), found);
  }
}

}  // namespace lagwatch::poll
