// How a group moves through one topic over time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "model/units.h"

namespace lagwatch::lag {

// How long a group habitually lets backlog wait before it commits.
class Rhythm {
 public:
  // Call for each poll in which a commit moved, with how long its backlog had waited.
  void Note(Duration wait);
  // The longest recent wait that is not a one-off: a stall that ended must not excuse the next.
  [[nodiscard]] Duration Usual() const { return usual_; }

 private:
  std::array<float, 16> wait_seconds_{};
  std::size_t count_ = 0;
  Duration usual_{};
};

// Whether a group that keeps committing keeps losing ground. Lag has the shape of a saw, so only
// its troughs are compared. Offsets must rise as well as seconds: while a burst drains, its records
// grow older although the consumer is catching up.
class Trend {
 public:
  struct Level {
    OffsetCount lag = 0;
    double least_seconds = 0;
    double most_seconds = 0;
  };

  // Call for each poll in which a commit moved. Each trough is the lowest level in a `slice`.
  void Note(Instant now, Level level, Duration slice);
  // Whether three troughs in a row rose, by more than `margin` in all whatever the uncertainty.
  [[nodiscard]] bool Rising(Duration margin) const;

 private:
  Instant slice_began_;
  std::optional<Level> lowest_;  // In the open slice.
  std::optional<Level> last_trough_;
  Level before_rise_;
  std::int32_t rises_ = 0;
};

// Offsets a second, over between one and two windows.
class Rates {
 public:
  void Note(Instant now, OffsetCount consumed, OffsetCount produced, Duration window);
  [[nodiscard]] Maybe<double> Consumed() const { return PerSecond(&Span::consumed); }
  [[nodiscard]] Maybe<double> Produced() const { return PerSecond(&Span::produced); }
  // Whether the newer part of the window gained ground too.
  [[nodiscard]] bool StillGaining() const;

 private:
  struct Span {
    Duration length{};
    double consumed = 0;  // A commit can jump by more than a sum of integers would hold.
    double produced = 0;
  };

  [[nodiscard]] Maybe<double> PerSecond(double Span::* count) const;

  std::optional<Instant> last_noted_;
  Span older_;
  Span newer_;
};

}  // namespace lagwatch::lag
