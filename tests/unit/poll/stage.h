#pragma once

#include <map>
#include <string>

#include "lag/calculator.h"
#include "poll/poller.h"
#include "simulated_network.h"

namespace lagwatch::poll::simulation {

// A poller and a calculator that watch a simulated cluster as the service would. Every sample is
// held to the truth: a value that is present must have been true at its time of reading, and
// nothing that exists may vanish.
class Stage {
 public:
  explicit Stage(int brokers = 3);

  // Waits for the next poll to be due, polls, and answers the calculator's questions.
  const Sample& Poll();
  const Sample& Poll(int times);

  // Why the last sample is not the whole truth; empty if it is.
  [[nodiscard]] std::string Gaps() const;
  // Of the last poll; null if it has no such group.
  [[nodiscard]] const GroupSample* Sampled(const std::string& group) const;
  [[nodiscard]] const GroupReport* Reported(const std::string& group) const;

  SimulatedCluster cluster;
  SimulatedNetwork network{cluster};
  config::Cluster settings;
  std::map<std::string, int> errors;  // By request and error, with a space between them.
  bool audited = true;

  Sample sample;
  Report report;

 private:
  // What existed when a poll began.
  struct Snapshot {
    Instant time;
    std::map<std::string, TopicId> topics;
    std::map<std::string, std::pair<int, std::int32_t>> groups;  // Life and generation, by name.
  };

  [[nodiscard]] Snapshot TakeSnapshot() const;
  [[nodiscard]] bool IsWatched(const std::string& id, const SimulatedGroup& group) const;
  [[nodiscard]] const TopicSample* SampledTopic(const std::string& name) const;
  [[nodiscard]] const SimulatedTopic* TopicThroughout(const std::string& name) const;
  void AnswerQuestions();
  void AuditTopics(const Sample& earlier) const;
  void AuditGroups(const Sample& earlier);
  void AuditCommits(const GroupSample& sampled, const SimulatedGroup& group);
  void AuditMembers(const GroupSample& sampled, const SimulatedGroup& group) const;

  Poller poller_;
  lag::Calculator calculator_;
  Instant next_poll_ = kBeginning;
  Snapshot before_;
  std::map<int, Instant> first_read_;  // By life.
};

}  // namespace lagwatch::poll::simulation
