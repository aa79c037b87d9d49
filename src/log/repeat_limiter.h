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

// Keeps repeated lines from flooding the log. A line is written the first time, and after that only
// counted, for a summary once in each kPeriod. Its memory is bounded. Not thread-safe.
class RepeatLimiter {
 public:
  static constexpr Duration kPeriod = std::chrono::minutes(5);
  static constexpr std::size_t kMaxLinesPerMessage = 50;
  static constexpr std::size_t kMaxMessages = 200;  // Any further ones are treated as one.

  enum class Verdict : std::uint8_t {
    kWrite,
    kWriteLast,  // Further new lines with this message will only be counted.
    kHold,       // Do not write it. It has been counted.
  };

  struct Summary {
    Line line;
    std::size_t count = 0;
    bool identical = true;  // Otherwise `line` is the latest of many with its message.
  };

  // What to do with `line`, whose fixed text is `message`.
  Verdict Admit(std::string_view message, const Line& line, Instant now);

  // Returns and resets the counts that are a period old. A line that has not been repeated for a
  // period is forgotten, so it will be written again.
  std::vector<Summary> TakeDue(Instant now);

 private:
  struct Tally {
    Instant since;
    std::size_t count = 0;
  };
  // The lines that share a message. `others` counts those beyond kMaxLinesPerMessage.
  struct Family {
    std::map<Line, Tally> lines;
    Tally others;
    Line latest_other;
  };

  std::map<std::string, Family, std::less<>> families_;
  Instant next_due_ = Instant::max();
};

}  // namespace lagwatch::log
