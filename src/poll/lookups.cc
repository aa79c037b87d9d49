#include "poll/lookups.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <ranges>
#include <tuple>

#include "poll/producers.h"
#include "poll/topics/offset_queries.h"

namespace lagwatch::poll {
namespace {

using kafka::DescribeConfigs;
using kafka::DescribeLogDirs;
using Kind = Question::Kind;

constexpr Right kDescribeConfigs{"DescribeConfigs", "topic",
                                 "no retention headroom is reported for it"};
constexpr Right kDescribeCluster{"Describe", "cluster",
                                 "no retention headroom is reported where retention.bytes is set"};

constexpr const char* kClusterResource = "kafka-cluster";  // Its name in ACLs.

constexpr std::size_t kRetentionsPerRequest = 500;
constexpr std::size_t kTimesPerRequest = 500;
// Twice what a broker allows a look-up in tiered storage by default.
constexpr Duration kLongestLookUp = std::chrono::seconds(60);

// In the order that ListOffsets needs.
std::vector<Question*> OfKind(Questions& questions, Kind kind) {
  std::vector<Question*> chosen;
  for (Question& question : questions.partitions) {
    if (question.kind == kind) chosen.push_back(&question);
  }
  std::ranges::sort(chosen, {}, [](const Question* question) {
    return std::tie(question->topic, question->partition);
  });
  return chosen;
}

void Fill(Question& question, const FoundOffset& found) {
  question.answered = true;
  question.offset = found.offset;
  question.timestamp = found.timestamp;
}

Retention ToRetention(const DescribeConfigs::Response::Topic& topic) {
  std::map<std::string_view, std::string_view> settings;
  for (const auto& [name, value] : topic.settings) settings[name] = value;
  const std::string_view policy = settings["cleanup.policy"];
  Retention retention{.compacts = policy.contains("compact")};
  if (!policy.contains("delete")) return retention;
  std::int64_t limit = 0;
  if (absl::SimpleAtoi(settings["retention.ms"], &limit) && limit >= 0)
    retention.deletes_after = Duration(limit);
  if (absl::SimpleAtoi(settings["retention.bytes"], &limit) && limit >= 0) retention.bytes = limit;
  return retention;
}

void SendRetentionQuestions(const PollContext& context, std::vector<RetentionQuestion>& questions) {
  const Maybe<BrokerId> broker = context.Client().AnyUp();
  if (!broker) return;
  std::ranges::sort(questions, {}, &RetentionQuestion::topic);
  const Handler<DescribeConfigs> take = [&](const auto&, auto& response, Exchange& exchange) {
    if (!response) {
      exchange.Note(response.error());
      return;
    }
    for (const DescribeConfigs::Response::Topic& topic : response->topics) {
      const auto question =
          std::ranges::lower_bound(questions, topic.name, std::less(), &RetentionQuestion::topic);
      if (question == questions.end() || question->topic != topic.name) continue;
      if (topic.error == kafka::Error::kNone) {
        question->answer = ToRetention(topic);
        continue;
      }
      exchange.Note(topic.error);
      if (IsDenied(topic.error)) context.errors.ReportDenied(kDescribeConfigs, question->topic);
    }
  };
  for (const auto some : questions | std::views::chunk(kRetentionsPerRequest)) {
    DescribeConfigs request;
    for (const RetentionQuestion& question : some) {
      if (context.errors.RecentlyDenied(kDescribeConfigs, question.topic)) continue;
      request.topics.push_back(
          {question.topic, {"cleanup.policy", "retention.bytes", "retention.ms"}});
    }
    if (!request.topics.empty()) context.Client().Send(*broker, std::move(request), take);
  }
}

// `asked` is by topic and partition.
void TakeSizes(const DescribeLogDirs::Response::Topic& topic, std::span<Question* const> asked) {
  const auto key = [](const Question* question) {
    return std::pair<std::string_view, PartitionId>(question->topic, question->partition);
  };
  for (const auto& [index, bytes, is_future] : topic.partitions) {
    if (is_future || bytes < 0) continue;
    const std::pair<std::string_view, PartitionId> answered(topic.name, index);
    for (Question* question : std::ranges::equal_range(asked, answered, {}, key)) {
      question->answered = true;
      question->bytes = bytes;
    }
  }
}

void SendSizeQuestions(const PollContext& context, Questions& questions) {
  if (context.errors.RecentlyDenied(kDescribeCluster, kClusterResource)) return;
  std::map<BrokerId, std::vector<Question*>> by_leader;
  for (Question* question : OfKind(questions, Kind::kSize))
    by_leader[question->leader].push_back(question);
  for (const auto& [leader, asked] : by_leader) {
    if (!context.Client().CanAsk(leader)) continue;
    DescribeLogDirs request;
    for (const Question* question : asked) {
      if (request.topics.empty() || request.topics.back().name != question->topic)
        request.topics.push_back({.name = question->topic});
      request.topics.back().partitions.push_back(question->partition);
    }
    context.Client().Send<DescribeLogDirs>(
        leader, std::move(request),
        [&context, asked](const auto&, auto& response, Exchange& exchange) {
          if (!response) {
            exchange.Note(response.error());
            return;
          }
          if (response->error != kafka::Error::kNone) exchange.Note(response->error);
          // Before version 3, a refusal is an answer without directories.
          if (response->directories.empty() &&
              (response->error == kafka::Error::kNone || IsDenied(response->error)))
            context.errors.ReportDenied(kDescribeCluster, kClusterResource);
          for (const auto& [topics] : response->directories) {
            for (const auto& topic : topics) TakeSizes(topic, asked);
          }
        });
  }
}

void SendStableOffsetQuestions(const PollContext& context, Questions& questions) {
  const std::vector<Question*> asked = OfKind(questions, Kind::kStableOffset);
  std::vector<OffsetQuery> queries;
  queries.reserve(asked.size());
  for (const Question* question : asked)
    queries.push_back({question->topic, question->partition, question->leader});
  SendOffsetQueries(
      context.Client(), queries, {.read_committed = true},
      [asked](std::size_t query, const FoundOffset& found) { Fill(*asked[query], found); });
}

}  // namespace

void Lookups::CloseUnused(const config::Poll& poll, Instant now) {
  next_records_.CloseIfOld(poll, now);
  if (time_client_ && !time_client_->IsBusy() && now - times_last_asked_ > RetryBackoff(poll))
    time_client_.reset();
}

void Lookups::Close() {
  time_client_.reset();
  late_answers_.clear();
  next_records_.Close();
}

void Lookups::Answer(const PollContext& context, const KnownTopics& topics, Questions& questions,
                     Instant wait_for_times) {
  // Brokers answer these three from memory, so they share the polls' connections.
  SendRetentionQuestions(context, questions.retentions);
  SendSizeQuestions(context, questions);
  SendStableOffsetQuestions(context, questions);
  AskTimes(context, questions, std::min(wait_for_times, context.deadline));
  context.Client().AwaitQuietly(context.deadline);
  FindProducers(context, OfKind(questions, Kind::kProducer));
  next_records_.Answer(context, topics, OfKind(questions, Kind::kNextReadable));
}

ClusterClient& Lookups::ClientForTimes(const PollContext& context) {
  if (!time_client_) {
    time_client_ = std::make_unique<ClusterClient>(
        context.loop, LinkSettings{context.session.login, &context.errors,
                                   LinkSettings::Role::kLookUps, kLongestLookUp});
  }
  time_client_->SetBrokers(context.Client().Addresses());
  times_last_asked_ = context.Now();
  for (auto& [id, link] : time_client_->Links()) link.AllowRetry();
  return *time_client_;
}

void Lookups::AskTimes(const PollContext& context, Questions& questions, Instant deadline) {
  // The questions are copied, as their answers may outlive this call.
  struct Round {
    std::vector<Question> questions;
    bool awaited = true;
  };

  std::vector<Question*> asked = OfKind(questions, Kind::kFirstAtTime);
  if (asked.empty()) return;
  ClusterClient& client = ClientForTimes(context);
  std::set<BrokerId> leaders;
  for (const auto& [id, link] : client.Links()) {
    if (!link.IsBusy() && context.Client().CanAsk(id)) leaders.insert(id);
  }
  std::erase_if(asked,
                [&](const Question* question) { return !leaders.contains(question->leader); });

  const auto round = std::make_shared<Round>();
  round->questions.reserve(asked.size());
  std::vector<OffsetQuery> queries;
  for (const Question* question : asked) {
    const Question& copy = round->questions.emplace_back(*question);
    // Negative timestamps have special meanings.
    const std::int64_t time = std::max<std::int64_t>(0, copy.time.time_since_epoch().count());
    queries.push_back({copy.topic, copy.partition, copy.leader, time});
  }
  SendOffsetQueries(client, queries, {.partitions_per_request = kTimesPerRequest},
                    [this, round](std::size_t query, const FoundOffset& found) {
                      Question& question = round->questions[query];
                      if (question.answered) return;
                      Fill(question, found);
                      if (!round->awaited) late_answers_.push_back(question);
                    });
  context.loop.RunUntil(deadline, [&] {
    return std::ranges::none_of(leaders,
                                [&](BrokerId id) { return client.Links().at(id).IsBusy(); });
  });

  round->awaited = false;
  for (const BrokerId leader : leaders) client.Links().at(leader).DropUnsent();
  for (std::size_t i = 0; i < asked.size(); ++i) *asked[i] = round->questions[i];
}

}  // namespace lagwatch::poll
