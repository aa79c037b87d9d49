#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "config/settings.h"
#include "kafka/environment.h"
#include "model/question.h"
#include "model/sample.h"
#include "outside/outside_groups.h"
#include "poll/groups/offsets_log.h"
#include "poll/lookups.h"
#include "poll/topics/broker_directory.h"

namespace lagwatch::poll {

// Takes samples of one cluster. It never fails: what it cannot learn, the sample leaves unknown.
// For one thread. The destructor waits for nothing.
class Poller {
 public:
  // All its time and all its traffic to Kafka go through `environment`, which must outlive it.
  Poller(kafka::Environment& environment, std::string cluster, ErrorCounter count_error);

  // Blocks for LongestPoll at most. `settings` may differ from call to call.
  Sample Take(const config::Cluster& settings);

  // Answers as many of `questions` as it can by `deadline`.
  void Answer(const config::Cluster& settings, Questions& questions, Instant deadline);
  // Look-ups by time that Answer left unanswered, and whose answers have come since.
  std::vector<Question> TakeLateAnswers() { return lookups_.TakeLateAnswers(); }

  // Call this in place of sleeping, so that pings, new logins and slow look-ups go on. Returns at
  // `deadline`, or when `interrupted` is true; Environment::Wake has that checked.
  void Idle(Instant deadline, const std::function<bool()>& interrupted) {
    loop_.RunUntil(deadline, interrupted);
  }

  // For a command, which has no next poll that a slow source's or look-up's answer could serve.
  void WaitForSlowAnswers();
  [[nodiscard]] std::vector<outside::SourceFailure> SourceFailures() const {
    return outside_.Failures();
  }
  // Whether every broker listed its groups in the last poll.
  [[nodiscard]] bool ListingsWereComplete() const { return listings_complete_; }
  [[nodiscard]] auto Denials() const { return errors_.Denials(); }
  // For a command's own requests. None until the settings have first been usable.
  std::optional<PollContext> Context(const config::Cluster& settings, Instant deadline);

 private:
  void Read(const PollContext& poll, Sample& sample);
  TopicLayouts RefreshCluster(const PollContext& poll);
  void ReadOutside(const PollContext& poll, TopicReader& topics);
  void NoteAbsentGroups(const PollContext& poll, std::vector<std::string> named, Sample& sample);
  void ReportReach(const PollContext& poll, bool answered);

  kafka::Environment& environment_;
  ErrorTracker errors_;
  EventLoop loop_{environment_};
  SessionKeeper sessions_{environment_, loop_, errors_};

  std::string cluster_id_;
  BrokerDirectory brokers_;
  KnownTopics topics_;
  GroupDirectory groups_;
  outside::OutsideGroups outside_;
  std::vector<std::string> absent_groups_;
  OffsetsLog log_;
  Lookups lookups_;
  bool answered_ = false;  // In the last poll.
  bool listings_complete_ = false;
  bool waits_for_slow_answers_ = false;
};

}  // namespace lagwatch::poll
