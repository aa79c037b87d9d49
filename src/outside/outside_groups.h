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

// The groups that keep their offsets outside Kafka. It decides when each source is read, and how
// long a poll waits for it. Each poll calls Read and then Conclude, on the cluster's thread.
//
// A source that fails costs only its own offsets. It is logged, counted and listed in Failures.
class OutsideGroups {
 public:
  // The poll's part: it notes that groups read these topics, and reads those of their log starts
  // that it has not read yet. True if there were any.
  using WatchTopics = std::function<bool(const TopicNames&)>;

  explicit OutsideGroups(Reporting reporting) : reporting_(std::move(reporting)) {}

  // From now on a poll waits for a source for the whole timeout, not a quarter of it.
  void WaitForSlowSources() { waits_for_slow_sources_ = true; }

  // Reads every source, and blocks while it waits for them. Call it once the log starts have been
  // read. If a group turns out to read a new topic, the sources are read again after that topic's
  // starts.
  void Read(const config::Outside& settings, const Request& request,
            const WatchTopics& watch_topics);

  // Whether some source has the group.
  [[nodiscard]] bool Has(const std::string& group) const;

  // Adds the groups to Kafka's `groups`, keeping them in order of name. `topics` are this poll's.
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
