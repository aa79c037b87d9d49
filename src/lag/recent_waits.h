#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/units.h"

namespace lagwatch::lag {

// The last few waits of one kind, such as those of backlog for a commit. For the calculator's
// thread.
class RecentWaits {
 public:
  void Note(Duration wait);
  [[nodiscard]] std::size_t Count() const { return count_; }
  [[nodiscard]] Duration Latest() const;
  [[nodiscard]] std::vector<Duration> Sorted() const;
  [[nodiscard]] Duration SecondLongest() const;  // Zero without two.

 private:
  std::array<float, 16> seconds_{};
  std::uint32_t count_ = 0;
};

}  // namespace lagwatch::lag
