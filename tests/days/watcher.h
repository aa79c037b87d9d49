#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "world.h"

namespace lagwatch::days {

// The lagwatch process: the real calculator and exposition, with what the service puts around them.
class Watcher {
 public:
  explicit Watcher(World& world);

  // Whether lagwatch could ever serve a family of this name here.
  static bool Serves(std::string_view family);

  // Starts or stops the process.
  void SetRunning(bool running);
  // Returns whether a poll was due.
  bool Poll(bool kafka_answers);

  // The text at /metrics; empty while the process is not running.
  [[nodiscard]] std::string Page() const;
  [[nodiscard]] std::string Instance() const;

 private:
  struct Process {
    Time started;
    Time next_poll;
    Duration phase;  // Polls come this long after a tick.
    std::int64_t polls = 0;
    bool has_seen_kafka = false;
    bool last_poll_answered = false;
  };

  void Censor(Sample& sample, bool kafka_answers) const;
  [[nodiscard]] std::string OwnMetrics() const;

  World& world_;
  std::optional<Process> process_;
  int starts_ = 0;
};

}  // namespace lagwatch::days
