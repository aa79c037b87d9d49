#pragma once

#include <cstdint>
#include <optional>

#include "lag/pace.h"
#include "model/report.h"

namespace lagwatch::lag {

// How a topic is written: how fast, and whether a busy one has fallen silent.
class TopicActivity {
 public:
  // In units of `first_look`, which is two minutes by default.
  static constexpr int kBusyAfter = 5;    // With no gap longer than half a unit.
  static constexpr int kSilentAfter = 2;  // Without a write.

  struct Look {
    Moment now;
    Maybe<OffsetCount> end_sum;  // Unknown unless this poll read every partition's end.
    Duration poll_interval{};
    Duration first_look{};
    Duration forget_after{};  // A topic that is silent for so long is no longer a busy one.
  };

  // Call for each poll.
  void Note(const Look& look);
  void Describe(TopicReport& report) const;

 private:
  enum class State : std::uint8_t { kQuiet, kBusy, kSilent };

  void NoteWrite(const Look& look);

  State state_ = State::kQuiet;
  Maybe<OffsetCount> end_sum_;
  std::optional<Instant> last_look_;  // Unknown if the last poll missed some end.
  std::optional<WallTime> last_write_;
  Duration steady_for_{};  // These two count only time that was watched.
  Duration quiet_for_{};
  Rates rates_;
};

}  // namespace lagwatch::lag
