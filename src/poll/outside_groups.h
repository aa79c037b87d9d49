#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "config/settings.h"
#include "poll/faults.h"
#include "poll/limits.h"
#include "poll/name_register.h"
#include "poll/round.h"
#include "poll/source_watch.h"
#include "poll/topic_directory.h"

namespace lagwatch::poll {

// The groups that keep their offsets outside Kafka.
class OutsideGroups {
 public:
  explicit OutsideGroups(Faults& faults) : faults_(faults) {}

  // From now on a poll waits for a source for the whole timeout, not a quarter of it.
  void BePatient() { patient_ = true; }

  // Call once the log starts are asked for. `read_new_starts` does the same for topics that were
  // not known before.
  void Read(const Round& round, TopicDirectory& topics,
            const std::function<void()>& read_new_starts);

  [[nodiscard]] bool Has(const std::string& group) const;

  // Adds them to Kafka's `groups`.
  void Conclude(const Round& round, std::span<const TopicSample> topics,
                std::vector<Candidate>& groups);
  [[nodiscard]] std::vector<SourceFailure> Failures() const;

 private:
  void Match(const config::Outside& settings);
  bool Reference(const Round& round, TopicDirectory& topics) const;
  void AskAll();

  Faults& faults_;
  config::Outside settings_;
  std::vector<std::unique_ptr<SourceWatch>> watches_;
  NameRegister names_;
  bool patient_ = false;
};

}  // namespace lagwatch::poll
