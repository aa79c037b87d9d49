#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "config/settings.h"
#include "model/candidate.h"
#include "outside/name_register.h"
#include "outside/source_watch.h"

namespace lagwatch::outside {

// The groups that keep their offsets outside Kafka.
class OutsideGroups {
 public:
  // Notes that groups read these topics, and reads the log starts that this poll has not read yet.
  // True if there were any.
  using WatchTopics = std::function<bool(const TopicNames&)>;

  explicit OutsideGroups(Reporting reporting) : reporting_(std::move(reporting)) {}

  // From now on a poll waits for a source for the whole timeout, not a quarter of it.
  void WaitForSlowSources() { waits_for_slow_sources_ = true; }

  // Call once the log starts have been read.
  void Read(const config::Outside& settings, const Request& request,
            const WatchTopics& watch_topics);

  [[nodiscard]] bool Has(const std::string& group) const;

  // Adds them to Kafka's `groups`.
  void Conclude(const config::Filter& watched, std::span<const TopicSample> topics,
                std::vector<Candidate>& groups);
  [[nodiscard]] std::vector<SourceFailure> Failures() const;

 private:
  void Match(const config::Outside& settings);
  [[nodiscard]] TopicNames TopicsRead() const;
  void AskAll();

  Reporting reporting_;
  config::Outside settings_;
  std::vector<std::unique_ptr<SourceWatch>> watches_;
  NameRegister names_;
  bool waits_for_slow_sources_ = false;
};

}  // namespace lagwatch::outside
