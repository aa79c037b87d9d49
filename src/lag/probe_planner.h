#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "lag/topic_log.h"
#include "lag/topic_progress.h"
#include "model/question.h"

namespace lagwatch::lag {

// Takes the answer to a look-up by time, however long ago it was asked for.
void LearnLookUp(const Question& question, TopicLogs& topics, const Precision& precision);

// Turns trackers' requests into rounds of questions between two polls, most uncertain first and
// within a budget, and takes in the answers. For the calculator's thread.
class ProbePlanner {
 public:
  static constexpr std::size_t kFetchesPerPoll = 500;

  // `topics` and `precision` must outlive it. Brokers that are down are asked nothing.
  ProbePlanner(PendingProbeList pending, TopicLogs& topics, const Precision& precision,
               const std::vector<Broker>& brokers, std::size_t probes_per_broker);

  // Empty when there is nothing more to ask in this poll.
  Questions Ask();
  // Takes back what the last Ask returned.
  void Learn(const Questions& questions);

 private:
  struct Asker {
    const PendingProbes* of_topic = nullptr;
    PendingProbes::Tracker tracker;

    [[nodiscard]] PartitionLog& Log() const {
      return *of_topic->topic->Partition(tracker.partition);
    }
  };

  struct Planned {
    ProbeRequest request;
    Asker asker;
    OnDemand<std::vector<Asker>> sharers;  // All that an answer about the same offset serves.
  };

  [[nodiscard]] std::optional<ProbeRequest> RequestOf(const Asker& asker) const;
  std::deque<Planned> GatherRequests();
  void MakePlan();
  void AskFromPlan(Questions& questions);
  // False if the budget has no room for it.
  bool Spend(const Planned& planned);
  [[nodiscard]] Question MakeQuestion(const Planned& planned) const;
  void AskRetentions(Questions& questions);

  PendingProbeList pending_;
  TopicLogs& topics_;
  const Precision& precision_;
  std::map<BrokerId, std::size_t> probes_left_;
  std::size_t fetches_left_ = kFetchesPerPoll;
  bool retentions_asked_ = false;
  std::deque<Planned> plan_;    // What is left of it, most urgent first.
  std::vector<Planned> asked_;  // In the order of the last round's questions.
};

}  // namespace lagwatch::lag
