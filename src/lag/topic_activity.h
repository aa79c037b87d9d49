#pragma once

#include <cstdint>
#include <optional>

#include "lag/rates.h"
#include "model/report.h"

namespace lagwatch::lag {

// How a topic is written: how fast, and whether a busy one has fallen silent. For the calculator's
// thread.
class TopicActivity {
 public:
  // In units of `warm_up`, which is two minutes by default.
  static constexpr int kBusyAfter = 5;    // With no gap longer than half a unit.
  static constexpr int kSilentAfter = 2;  // Without a write.

  struct Observation {
    Moment now;
    Maybe<OffsetCount> end_sum;  // Unknown unless this poll read every partition's end.
    Duration poll_interval{};
    Duration warm_up{};
    Duration forget_after{};  // A topic that is silent for so long is no longer a busy one.
  };

  // Call for each poll.
  void Note(const Observation& seen);
  void Describe(TopicReport& report) const;

 private:
  enum class State : std::uint8_t { kQuiet, kBusy, kSilent };

  void NoteWrite(const Observation& seen);

  State state_ = State::kQuiet;
  Maybe<OffsetCount> end_sum_;
  std::optional<Instant> last_poll_;  // Unknown if the last poll missed some end.
  std::optional<WallTime> last_write_;
  Duration steady_for_{};  // These two count only time that was watched.
  Duration quiet_for_{};
  Rates rates_;
};

}  // namespace lagwatch::lag
