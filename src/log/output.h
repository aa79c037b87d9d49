#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>

#include "model/units.h"

namespace lagwatch::log {

// Writes lines to standard error from a thread of its own, so that a full pipe holds up no caller.
// Safe from any thread. Its thread never ends, so it must never be destroyed.
class Output {
 public:
  static constexpr std::size_t kMaxQueuedBytes = std::size_t{1} << 20;
  static constexpr Duration kDrainTimeout = std::chrono::milliseconds(250);

  Output() = default;
  ~Output() = delete;

  // Starts the thread unless it runs. If that fails, lines wait, and each later call tries again.
  void Start();

  // Queues `line`, which ends in a newline. False if there is no room for it.
  [[nodiscard]] bool Offer(std::string line);
  [[nodiscard]] bool IsFull();
  // Queues it even if there is no room.
  void Force(std::string line);

  // Waits until the queue is empty, or standard error has taken nothing for kDrainTimeout.
  void Drain();

 private:
  [[noreturn]] void Run();
  // These need `mutex_`.
  void StartThread();
  void Queue(std::string line);
  void ForgetOldest();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::string> lines_;  // The oldest stays here while it is being written.
  std::size_t queued_bytes_ = 0;
  std::uint64_t written_ = 0;
  bool full_ = false;
  bool started_ = false;
};

}  // namespace lagwatch::log
