#include "poll/prober.h"

#include <algorithm>

#include "log/log.h"
#include "poll/round.h"

namespace lagwatch::poll {
namespace {

constexpr Right kDescribeConfigs{"DescribeConfigs", "topic",
                                 "no retention headroom is reported for it"};
constexpr Right kReadTopic{"Read", "topic",
                           "a few unread records cannot be told from transaction markers"};

// Look-ups that are queued when time runs out still cost the broker, so few are queued.
constexpr std::size_t kWindow = 8;
constexpr Duration kLongestPeek = std::chrono::seconds(2);
// The client library never quite lets go of a topic that it has read, so a handle is soon replaced.
// It outlasts a poll so that a slow login is not begun again and again.
constexpr std::int64_t kPollsPerPeeker = 8;

}  // namespace

void Prober::BeginPoll() {
  described_.clear();
  if (faults_.PollNumber() - peeker_opened_ >= kPollsPerPeeker)
    retirement_.Retire(std::move(peeker_));
  if (faults_.PollNumber() - last_asked_ > kRestPolls) Close();
  if (!pipeline_) return;
  pipeline_->Ping();
  // As for the session: a handle that has lost all its brokers may never find them again.
  if (faults_.PollNumber() % kRestPolls == 0 && !pipeline_->AnyUp()) Close();
}

void Prober::Close() {
  retirement_.Retire(std::move(pipeline_));
  retirement_.Retire(std::move(peeker_));
}

void Prober::Answer(const Session& session, const config::Poll& poll, Questions& questions,
                    Instant deadline) {
  last_asked_ = faults_.PollNumber();
  if (!pipeline_) {
    auto admin = kafka::Admin::Open(faults_.Cluster(), session.credentials, RequestTimeout(poll));
    if (!admin)
      return log::Warn("cannot connect",
                       {{"cluster", faults_.Cluster()}, {"cause", admin.error()}});
    pipeline_ = std::make_unique<Pipeline>(std::move(*admin), faults_,
                                           Pipeline::Limits{poll.timeout, kWindow});
    // Asked for a broker by its id, a new handle would take a second to notice that it knows it.
    pipeline_->Send(kafka::kAnyBroker, kafka::Ping(), [](const auto&) {});
    pipeline_->Drain(deadline, deadline);
  }
  const auto informant = session.pipeline.AnyUp();
  if (!informant) return;
  LearnLeaders(questions, *informant, deadline);
  AskRetentions(questions, *informant);
  AskOffsets(questions, Question::Kind::kStableOffset, kafka::ListOffsets::Target::kStable);
  AskOffsets(questions, Question::Kind::kFirstAtTime, kafka::ListOffsets::Target::kTime);
  pipeline_->Drain(deadline, deadline);
  Peek(session, poll, questions, deadline);
}

// The client library routes by what this handle was last told.
void Prober::LearnLeaders(const Questions& questions, BrokerId informant, Instant deadline) {
  std::vector<std::string> topics;
  for (const Question& question : questions.partitions) {
    if (described_.insert(question.topic).second) topics.push_back(question.topic);
  }
  SendForTopics<kafka::DescribeTopics>(*pipeline_, faults_, informant, topics, [](auto&) {});
  pipeline_->Drain(deadline, deadline);
}

void Prober::AskOffsets(Questions& questions, Question::Kind kind,
                        kafka::ListOffsets::Target target) {
  OffsetBatch<Question*> batch(*pipeline_, faults_, target,
                               [](Question* question, const auto& found, Instant) {
                                 question->answered = true;
                                 question->offset = found.offset;
                                 question->timestamp = found.timestamp;
                               });
  for (Question& question : questions.partitions) {
    if (question.kind != kind) continue;
    batch.Add(question.leader, {{&question.topic, question.partition}, question.time}, &question);
  }
}

void Prober::AskRetentions(Questions& questions, BrokerId informant) {
  std::ranges::sort(questions.retentions, {}, &RetentionQuestion::topic);
  std::vector<std::string> topics;
  for (const RetentionQuestion& question : questions.retentions) {
    if (!faults_.Resting(kDescribeConfigs, question.topic)) topics.push_back(question.topic);
  }
  SendForTopics<kafka::DescribeRetention>(
      *pipeline_, faults_, informant, topics, [this, &questions](auto& entry) {
        const auto& [topic, retention] = entry;
        if (!retention)
          return faults_.Report(kafka::DescribeRetention::kName, retention.error(),
                                kDescribeConfigs, topic);
        const auto question =
            std::ranges::lower_bound(questions.retentions, topic, {}, &RetentionQuestion::topic);
        if (question != questions.retentions.end() && question->topic == topic)
          question->answer = *retention;
      });
}

void Prober::Peek(const Session& session, const config::Poll& poll, Questions& questions,
                  Instant deadline) {
  std::vector<Question*> peeks;
  for (Question& question : questions.partitions) {
    if (question.kind == Question::Kind::kNextReadable &&
        !faults_.Resting(kReadTopic, question.topic)) {
      peeks.push_back(&question);
    }
  }
  if (peeks.empty() || SteadyNow() >= deadline) return;
  if (!peeker_) {
    auto peeker = kafka::Peeker::Open(faults_.Cluster(), session.credentials, RequestTimeout(poll));
    if (!peeker)
      return log::Warn("cannot connect",
                       {{"cluster", faults_.Cluster()}, {"cause", peeker.error()}});
    peeker_ = std::move(*peeker);
    peeker_opened_ = faults_.PollNumber();
  }
  for (const std::string& topic :
       peeker_->Answer(peeks, std::min(deadline, SteadyNow() + kLongestPeek))) {
    faults_.Denied(kReadTopic, topic);
  }
}

}  // namespace lagwatch::poll
