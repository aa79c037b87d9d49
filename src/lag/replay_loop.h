#pragma once

#include <algorithm>
#include <cstdint>

#include "model/units.h"

namespace lagwatch::lag {

// Tells a commit that goes back again and again over the same records from one that an operator has
// reset. Such a commit always moves, and gets nowhere. For the calculator's thread.
class ReplayLoop {
 public:
  // The commit went back from `from`, where it stood at `then`, to `to`.
  void NoteRewind(Instant then, Offset from, Offset to) {
    if (rewinds_ == 0 || to >= furthest_) {
      *this = {};
      first_ = then;
      last_ = then;
    }
    // A poll seldom catches the very top of a cycle, so the first few all count.
    if (rewinds_ < kRewindsOfALoop) {
      furthest_ = std::max(furthest_, from);
      ++rewinds_;
    }
    longest_cycle_ = std::max(longest_cycle_, then - last_);
    last_ = then;
  }

  // How long it has been going round. Zero unless it is a loop.
  [[nodiscard]] Duration Length(Instant now) const {
    return rewinds_ == kRewindsOfALoop ? now - first_ : Duration(0);
  }

  // Whether the rewinds have ended.
  [[nodiscard]] bool IsOver(Instant now, Duration grace) const {
    const Duration patience =
        rewinds_ == kRewindsOfALoop ? std::max(2 * longest_cycle_, grace / 2) : 30 * grace;
    return now - last_ > patience;
  }

 private:
  static constexpr std::int32_t kRewindsOfALoop = 3;  // An operator may well need two tries.

  std::int32_t rewinds_ = 0;
  Offset furthest_{};
  Instant first_;
  Instant last_;
  Duration longest_cycle_{};
};

}  // namespace lagwatch::lag
