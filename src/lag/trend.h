#pragma once

#include <cstdint>
#include <optional>

#include "model/on_demand.h"
#include "model/units.h"

namespace lagwatch::lag {

// Tells whether a group that keeps committing is falling further behind. Lag rises between commits
// and drops at each, so only its low points ("troughs") are compared. Offsets must rise as well as
// seconds: while a burst drains, its records grow older although the consumer is catching up. For
// the calculator's thread.
class Trend {
 public:
  enum class Direction : std::uint8_t {
    kUnseen,   // No commit has been seen to move.
    kUnclear,  // It is behind, and too few troughs have been compared.
    kHolding,
    kLosingGround,
  };

  struct Level {
    OffsetCount lag = 0;
    double least_seconds = 0;
    double most_seconds = 0;
  };

  struct Scale {
    Duration slice;    // Each trough is the lowest level in this time.
    Duration margin;   // Three rises in a row must add up to more, whatever the uncertainty.
    Duration current;  // A group whose backlog is younger than this is not behind.
    Duration proof;    // One that is behind is watched for this long before it counts as holding.
  };

  // Call for each poll in which a commit moved.
  void Note(Instant now, Level level, const Scale& scale);
  void NoteCaughtUp() { Restart(Direction::kHolding); }
  // Levels from before a rewind, or a wait for a transaction, cannot be compared with later ones.
  void NoteBreak() {
    Restart(direction_ == Direction::kLosingGround ? Direction::kHolding : direction_);
  }
  // A commit moved, and gave no level that can be compared.
  void NoteMove() {
    if (direction_ == Direction::kUnseen) direction_ = Direction::kUnclear;
  }
  // One commit does not show that a stall is over.
  void NoteStall() {
    if (direction_ != Direction::kLosingGround) Restart(Direction::kUnseen);
  }
  [[nodiscard]] Direction GetDirection() const { return direction_; }
  [[nodiscard]] bool LastTroughRose() const { return troughs_->rises > 0; }

 private:
  struct Troughs {
    Instant began;
    Instant slice_began;
    std::optional<Level> lowest;  // In the open slice.
    std::optional<Level> last;
    OffsetCount lag_before_last = 0;
    double most_seconds_before_rise = 0;
    std::int32_t rises = 0;  // In a row.
    std::int32_t falls = 0;
  };

  void Restart(Direction direction);
  void CloseSlice(Instant now, const Scale& scale);

  Direction direction_ = Direction::kUnseen;
  OnDemand<Troughs> troughs_;  // Only while it is behind.
};

}  // namespace lagwatch::lag
