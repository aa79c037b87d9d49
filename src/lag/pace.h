// How a group moves through one topic over time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "model/on_demand.h"
#include "model/units.h"

namespace lagwatch::lag {

// The last few waits of one kind, such as those of backlog for a commit.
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

// How long a group habitually lets backlog wait before it commits. Long waits are left to Pauses.
class CommitInterval {
 public:
  // Call for each poll in which a commit moved, with how long its backlog had waited.
  void Note(Duration wait, Duration longest_that_counts);
  [[nodiscard]] bool Known() const { return commits_ >= 2; }
  // The longest recent wait that is not a one-off.
  [[nodiscard]] Duration Usual() const { return usual_; }

 private:
  RecentWaits waits_;
  Duration usual_{};
  std::uint8_t commits_ = 0;  // Counted only up to three.
};

// Whether a group that keeps committing keeps losing ground. Lag has the shape of a saw, so only
// its troughs are compared. Offsets must rise as well as seconds: while a burst drains, its records
// grow older although the consumer is catching up.
class Trend {
 public:
  enum class Course : std::uint8_t {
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
  void NoteCaughtUp() { Restart(Course::kHolding); }
  // Levels from before a rewind, or a wait for a transaction, cannot be compared with later ones.
  void NoteBreak() { Restart(course_ == Course::kLosingGround ? Course::kHolding : course_); }
  // A commit moved, and gave no level that can be compared.
  void NoteMove() {
    if (course_ == Course::kUnseen) course_ = Course::kUnclear;
  }
  // One commit does not show that a stall is over.
  void NoteStall() {
    if (course_ != Course::kLosingGround) Restart(Course::kUnseen);
  }
  [[nodiscard]] Course GetCourse() const { return course_; }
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

  void Restart(Course course);
  void CloseSlice(Instant now, const Scale& scale);

  Course course_ = Course::kUnseen;
  OnDemand<Troughs> troughs_;  // Only while it is behind.
};

// Offsets a second, over between one and two windows.
class Rates {
 public:
  void Note(Instant now, OffsetCount consumed, OffsetCount produced, Duration window);
  [[nodiscard]] Maybe<float> Consumed() const { return PerSecond(&Span::consumed); }
  [[nodiscard]] Maybe<float> Produced() const { return PerSecond(&Span::produced); }
  [[nodiscard]] Duration Length() const { return older_.length + newer_.length; }
  // Whether the newer part of the window gained ground too.
  [[nodiscard]] bool StillGaining() const;

 private:
  struct Span {
    Duration length{};
    double consumed = 0;  // A commit can jump by more than a sum of integers would hold.
    double produced = 0;
  };

  [[nodiscard]] Maybe<float> PerSecond(double Span::* count) const;

  Maybe<Instant> last_noted_;
  Span older_;
  Span newer_;
};

}  // namespace lagwatch::lag
