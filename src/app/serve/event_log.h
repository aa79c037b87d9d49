#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>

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
  std::shared_ptr<const Report> Record(Report report);

 private:
  struct Numbered {
    std::uint64_t number = 0;  // In the order of finding.
    std::shared_ptr<const Event> event;
  };

  struct EventClass {
    std::deque<Numbered> kept;
    std::size_t lines = 0;  // In this period.
  };

  void BeginPeriodIfDue(Instant now);
  void Write(const Event& event, EventClass& of_class);
  void Keep(Event event, EventClass& of_class);
  [[nodiscard]] decltype(Report::events) ListKept() const;

  const std::string cluster_;
  lag::EventFinder finder_;
  std::shared_ptr<const Report> last_ = std::make_shared<const Report>();
  EventClass routine_;
  EventClass others_;
  std::uint64_t found_ = 0;

  Instant period_ends_ = Instant::min();
  std::size_t unwritten_ = 0;  // In this period.
};

}  // namespace lagwatch::app
