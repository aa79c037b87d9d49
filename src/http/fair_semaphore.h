#pragma once

#include <atomic>
#include <cstdint>

namespace lagwatch::http {

// Lets a few threads work at once, in the order in which they came. With a semaphore, newcomers
// could overtake one that waits for as long as the crowd lasts.
class FairSemaphore {
 public:
  explicit FairSemaphore(std::uint64_t at_once) : admitted_(at_once) {}

  // Waits for a turn. Each call must be followed by one of End.
  void Acquire() {
    const std::uint64_t ticket = tickets_.fetch_add(1);
    std::uint64_t admitted = admitted_;
    while (admitted <= ticket) {
      admitted_.wait(admitted);
      admitted = admitted_;
    }
  }

  void Release() {
    ++admitted_;
    admitted_.notify_all();
  }

 private:
  std::atomic<std::uint64_t> tickets_ = 0;
  std::atomic<std::uint64_t> admitted_;  // Tickets below this have had their turn, or have it now.
};

}  // namespace lagwatch::http
