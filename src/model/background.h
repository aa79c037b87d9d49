#pragma once

#include <memory>
#include <system_error>
#include <thread>
#include <utility>

namespace lagwatch {

// For an object whose destructor can wait on a frozen server. If no thread can be started, it is
// destroyed here after all.
template <typename Pointer>
void DestroyInBackground(Pointer object) {
  try {
    std::thread([doomed = std::move(object)] {}).detach();
  } catch (const std::system_error&) {
    return;  // The lambda took the object with it.
  }
}

}  // namespace lagwatch
