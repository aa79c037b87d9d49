#pragma once

#include <atomic>
#include <cstdint>

namespace lagwatch::http {

// A counting semaphore that admits threads in the order in which they came. With
// std::counting_semaphore, later threads can overtake a waiting one for as long as the load lasts.
class FairSemaphore {
 public:
  explicit FairSemaphore(std::uint64_t at_once) : admitted_(at_once) {}

  // Blocks until it is admitted. Each call must be followed by one of Release.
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
  std::atomic<std::uint64_t> admitted_;  // Tickets below this have been admitted.
};

}  // namespace lagwatch::http
