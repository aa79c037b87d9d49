#include "poll/next_record_search.h"

#include <algorithm>
#include <chrono>
#include <ranges>

#include "log/log.h"

namespace lagwatch::poll {
namespace {

constexpr Right kReadTopic{"Read", "topic",
                           "a few unread records cannot be told from transaction markers"};

constexpr Duration kLongestSearchForRecords = std::chrono::seconds(2);
// librdkafka never frees all of a topic that it has read, and goes through all the partitions that
// it knows at each step. So a finder is replaced after this many intervals or answers. It is kept
// for more than one poll so that a slow login is not begun again and again.
constexpr int kIntervalsPerFinder = 8;
constexpr std::size_t kAnswersPerFinder = 100;
// It also takes 4 KB for every partition of such a topic. So large rounds get several finders in
// turn, but few, as each must log in.
constexpr std::size_t kPartitionsPerFinder = 300;
constexpr std::size_t kMostFindersPerRound = 4;

// `asked` is by topic. No topic is divided.
std::vector<std::span<Question* const>> SplitAmongFinders(std::span<Question* const> asked,
                                                          const KnownTopics& topics) {
  const auto same_topic = [](const Question* a, const Question* b) { return a->topic == b->topic; };
  const auto size_of_topic = [&](const auto& questions) {
    const auto topic = topics.watched.find(questions.front()->topic);
    return topic == topics.watched.end() ? 0 : topic->second.partitions.size();
  };
  std::size_t total = 0;
  for (const auto of_topic : asked | std::views::chunk_by(same_topic))
    total += size_of_topic(of_topic);
  const std::size_t enough = std::max(kPartitionsPerFinder, (total / kMostFindersPerRound) + 1);

  std::vector<std::span<Question* const>> shares;
  std::size_t partitions = enough;
  for (const auto of_topic : asked | std::views::chunk_by(same_topic)) {
    if (partitions >= enough) {
      shares.emplace_back(of_topic);
      partitions = 0;
    }
    shares.back() = {shares.back().begin(), of_topic.end()};
    partitions += size_of_topic(of_topic);
  }
  return shares;
}

}  // namespace

void NextRecordSearch::Answer(const PollContext& context, const KnownTopics& topics,
                              std::vector<Question*> asked) {
  std::erase_if(asked, [&](const Question* question) {
    return context.errors.RecentlyDenied(kReadTopic, question->topic.ToString());
  });
  const Instant deadline = std::min(context.deadline, context.Now() + kLongestSearchForRecords);
  const auto shares = SplitAmongFinders(asked, topics);
  for (auto share = shares.begin(); share != shares.end(); ++share) {
    if (context.Now() >= deadline || (!finder_ && !OpenFinder(context))) return;
    const auto shares_left = shares.end() - share;
    if (Ask(context, *share, context.Now() + ((deadline - context.Now()) / shares_left))) {
      if (shares.size() > 1) Close();
    } else if (shares_left > 1) {
      // The login is slow, or a partition is out of reach. Neither may starve the other topics, so
      // this finder gets all that is left.
      std::erase_if(asked, [](const Question* question) { return question->answered; });
      Ask(context, asked, deadline);
      break;
    }
  }
  if (finder_answers_ >= kAnswersPerFinder) Close();
}

bool NextRecordSearch::Ask(const PollContext& context, std::span<Question* const> questions,
                           Instant deadline) {
  for (const std::string& topic : finder_->Answer(questions, deadline))
    context.errors.ReportDenied(kReadTopic, topic);
  const auto answers = std::ranges::count_if(questions, &Question::answered);
  finder_answers_ += answers;
  return answers == std::ssize(questions);
}

void NextRecordSearch::CloseIfOld(const config::Poll& poll, Instant now) {
  if (now - finder_opened_ >= kIntervalsPerFinder * poll.interval) Close();
}

bool NextRecordSearch::OpenFinder(const PollContext& context) {
  const ClusterSession& session = context.session;
  auto finder =
      session.login->FindRecords(session.ServersForReaders(), session.TimeoutForReaders());
  if (!finder) {
    log::Warn("cannot read records",
              {{"cluster", context.errors.Cluster()}, {"cause", finder.error()}});
    return false;
  }
  finder_ = std::move(*finder);
  finder_opened_ = context.Now();
  finder_answers_ = 0;
  return true;
}

}  // namespace lagwatch::poll
