#pragma once

#include <chrono>
#include <future>
#include <list>
#include <memory>
#include <utility>

namespace lagwatch::poll {

// Closing a handle waits for its threads, which a frozen broker or a slow name server can hold up.
// So handles are closed here, away from the poll. The destructor waits for them all.
class Retirement {
 public:
  template <typename T>
  void Retire(std::unique_ptr<T> handle) {
    closing_.remove_if([](const auto& closed) {
      return closed.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    if (!handle) return;
    closing_.push_back(
        std::async(std::launch::async, [old = std::move(handle)]() mutable { old.reset(); }));
  }

 private:
  std::list<std::future<void>> closing_;
};

}  // namespace lagwatch::poll
