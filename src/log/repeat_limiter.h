#pragma once

#include <chrono>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "log/log.h"
#include "model/units.h"

namespace lagwatch::log {

struct Line {
  Level level = Level::kInfo;
  Format format = Format::kLogfmt;
  std::string text;  // The encoded message and fields.

  auto operator<=>(const Line&) const = default;
};

// Decides which lines to write and which only to count, in bounded memory. Not thread-safe.
class RepeatLimiter {
 public:
  static constexpr Duration kPeriod = std::chrono::minutes(5);
  static constexpr std::size_t kMaxLinesPerMessage = 50;
  static constexpr std::size_t kMaxMessages = 200;  // Any further ones are treated as one.

  enum class Verdict : std::uint8_t {
    kWrite,
    kWriteLast,  // Further new lines with this message will only be counted.
    kHold,
  };

  struct Summary {
    Line line;
    std::size_t count = 0;
    bool identical = true;  // Otherwise `line` is the latest of many with its message.
  };

  Verdict Admit(std::string_view message, const Line& line, Instant now);

  // The counts that have been held for a period. A line that stayed away that long is forgotten.
  std::vector<Summary> TakeDue(Instant now);

 private:
  struct Tally {
    Instant since;
    std::size_t count = 0;
  };
  struct Family {
    std::map<Line, Tally> lines;
    Tally others;
    Line latest_other;
  };

  std::map<std::string, Family, std::less<>> families_;
  Instant next_due_ = Instant::max();
};

}  // namespace lagwatch::log
