#include "poll/producers.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "kafka/protocol/transactions.h"
#include "model/text.h"

namespace lagwatch::poll {
namespace {

using kafka::DescribeProducers;
using kafka::Error;
using kafka::ListTransactions;

constexpr Right kReadProducers{"Read", "topic", "the producer of an open transaction is not named"};

// Old brokers lack both requests, and that is no fault.
void NoteUnlessUnsupported(Error error, Exchange& exchange) {
  if (error != Error::kNone && error != Error::kUnsupportedVersion) exchange.Note(error);
}

void TakeProducers(const DescribeProducers::Response::Partition& partition, Question& question) {
  for (const auto& [id, transaction_start] : partition.producers) {
    if (Offset{transaction_start} != question.from) continue;
    question.answered = true;
    question.producer_id = id;
  }
}

void AskLeaders(const PollContext& context, std::span<Question* const> questions) {
  std::map<std::pair<std::string_view, PartitionId>, Question*> asked;
  std::map<BrokerId, DescribeProducers> requests;
  for (Question* question : questions) {
    if (context.errors.RecentlyDenied(kReadProducers, question->topic.ToString())) continue;
    asked[{question->topic, question->partition}] = question;
    auto& topics = requests[question->leader].topics;
    if (topics.empty() || topics.back().name != question->topic)
      topics.push_back({{.name = question->topic}});
    topics.back().partitions.push_back(question->partition);
  }
  const Handler<DescribeProducers> take = [&](const auto&, auto& response, Exchange& exchange) {
    if (!response) {
      NoteUnlessUnsupported(response.error(), exchange);
      return;
    }
    for (const auto& [topic, partitions] : response->topics) {
      for (const auto& partition : partitions) {
        const auto question = asked.find({topic, partition.index});
        if (question == asked.end()) continue;
        NoteUnlessUnsupported(partition.error, exchange);
        if (IsDenied(partition.error))
          context.errors.ReportDenied(kReadProducers, question->second->topic.ToString());
        TakeProducers(partition, *question->second);
      }
    }
  };
  for (auto& [leader, request] : requests) context.Client().Send(leader, std::move(request), take);
  context.Client().AwaitQuietly(context.deadline);
}

// Any broker may be a producer's coordinator.
void AskCoordinators(const PollContext& context, std::span<Question* const> questions) {
  std::map<std::int64_t, std::string> names;
  for (const Question* question : questions) {
    if (question->producer_id) names.try_emplace(*question->producer_id);
  }
  if (names.empty()) return;
  const Handler<ListTransactions> take = [&](const auto&, auto& response, Exchange& exchange) {
    if (!response) {
      NoteUnlessUnsupported(response.error(), exchange);
      return;
    }
    NoteUnlessUnsupported(response->error, exchange);
    for (const auto& [id, producer_id] : response->transactions) {
      if (const auto name = names.find(producer_id); name != names.end())
        name->second = ValidText(id);
    }
  };
  const ListTransactions request{std::views::keys(names) | std::ranges::to<std::vector>()};
  for (const auto& [broker, link] : context.Client().Links())
    context.Client().Send(broker, request, take);
  context.Client().AwaitQuietly(context.deadline);
  for (Question* question : questions) {
    if (question->producer_id) question->transactional_id = names.at(*question->producer_id);
  }
}

}  // namespace

void FindProducers(const PollContext& context, std::span<Question* const> questions) {
  if (questions.empty()) return;
  AskLeaders(context, questions);
  AskCoordinators(context, questions);
}

}  // namespace lagwatch::poll
