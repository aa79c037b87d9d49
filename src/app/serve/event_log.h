#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "config/settings.h"
#include "lag/events.h"
#include "model/report.h"

namespace lagwatch::app {

// Writes one cluster's events to the log, and keeps the recent ones for the API. For one thread.
class EventLog {
 public:
  // Rebalances and vanished groups can be many, and must not crowd out the rest. So each of the two
  // classes has these limits to itself.
  static constexpr std::size_t kKeptOfEachClass = 1000;
  static constexpr std::size_t kLinesOfEachClass = 100;
  static constexpr Duration kLinesPeriod = std::chrono::minutes(1);

  explicit EventLog(std::string cluster) : cluster_(std::move(cluster)) {}

  // Call with each report in turn. Returns it with its `events`.
  std::shared_ptr<const Report> Record(Report report, const config::Cluster& settings);

 private:
  void Write(const std::vector<Event>& events, Instant now);
  void Keep(std::vector<Event> events);

  const std::string cluster_;
  lag::EventFinder finder_;
  std::shared_ptr<const Report> last_ = std::make_shared<const Report>();
  config::Scope last_scope_;
  config::Outside last_outside_;
  decltype(Report::events) kept_;

  Instant period_ends_ = Instant::min();
  std::size_t routine_lines_ = 0;  // These three count within the period.
  std::size_t other_lines_ = 0;
  std::size_t unwritten_ = 0;
};

}  // namespace lagwatch::app
