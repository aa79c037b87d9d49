#pragma once

#include <memory>
#include <string>

#include "config/settings.h"
#include "model/question.h"
#include "model/sample.h"
#include "poll/broker_directory.h"
#include "poll/faults.h"
#include "poll/group_directory.h"
#include "poll/offsets_log.h"
#include "poll/outside_groups.h"
#include "poll/prober.h"
#include "poll/retire.h"
#include "poll/session.h"
#include "poll/topic_directory.h"

namespace lagwatch::poll {

// Takes samples of one cluster. It never fails: what it cannot learn, the sample leaves unknown.
// For one thread. The destructor may block for as long as a broker takes to time out.
class Poller {
 public:
  Poller(std::string cluster, ErrorCounter count_error)
      : faults_(std::move(cluster), std::move(count_error)) {}

  // `settings` may differ from call to call.
  Sample Take(const config::Cluster& settings);

  // Answers as many of `questions` as it can by `deadline`.
  void Answer(const config::Cluster& settings, Questions& questions, Instant deadline);

  // For a command, which has no next poll that a slow source's answer could serve.
  void WaitForSlowSources() { outside_.BePatient(); }
  [[nodiscard]] std::vector<SourceFailure> SourceFailures() const { return outside_.Failures(); }
  [[nodiscard]] auto Denials() const { return faults_.Denials(); }
  // Null until the settings have first been usable.
  [[nodiscard]] const Session* CurrentSession() const { return sessions_.Current(); }

 private:
  GroupListings Survey(const Round& round, Session& session);
  void AwaitTopicSurvey(const Round& round, Session& session, Instant deadline);
  bool DescribeCluster(const Round& round);
  void ListGroups(const Round& round, GroupListings& listings);
  void DescribeTopics(const Round& round);
  void ReadNewStarts(const Round& round);
  void ReadGroups(const Round& round);
  void ConcludeGroups(const Round& round, Sample& sample);
  void ReportReach(const Session& session, bool answered);

  Faults faults_;
  Retirement retirement_;
  SessionKeeper sessions_{faults_, retirement_};
  BrokerDirectory brokers_;
  TopicDirectory topics_;
  GroupDirectory groups_;
  OutsideGroups outside_{faults_};
  OffsetsLog log_{retirement_};
  Prober prober_{faults_, retirement_};
  bool answered_ = false;
};

}  // namespace lagwatch::poll
