#pragma once

#include <cstdint>
#include <optional>

#include "model/units.h"

namespace lagwatch::lag {

// A share group's progress through one partition, put as a commit that a CommitTracker can follow.
// For the calculator's thread.
//
// Members complete records in any order. Kafka tells the start offset, below which all are
// complete, and the lag, which counts those that are not. It stores the start offset as it was
// before the last acknowledgement, so that of a group with nothing left to do still points at its
// last batch.
//
// So the position is the end less the lag, as if records were completed in order. Only once more
// have been completed while the start offset stood is its record known to be left behind, and then
// the position is the start offset.
//
// The broker counts the lag to an end of its own, from a moment before ours. The end less the lag
// is therefore a little too high on a busy partition, and a change in it alone proves nothing.
class SharePartition {
 public:
  struct Observation {
    Instant time;
    Offset start{};
    OffsetCount lag = 0;
    Offset end{};             // Read after the lag.
    Maybe<Offset> held_from;  // Where an open transaction begins.
  };

  struct Step {
    Offset from{};  // The last position, as it is known now.
    Offset to{};
    OffsetCount completed_beyond = 0;  // Since the last poll, past a record that is left behind.
  };

  Step Note(const Observation& seen);

  // These are of the last poll.
  [[nodiscard]] Offset Start() const { return start_; }
  [[nodiscard]] OffsetCount Lag() const { return lag_; }
  [[nodiscard]] bool LeavesRecordBehind() const { return order_ == Order::kRecordLeftBehind; }
  // When later records were last seen to be completed, while one is left behind.
  [[nodiscard]] Maybe<Instant> LastCompletion() const {
    return LeavesRecordBehind() ? Maybe(last_completion_) : std::nullopt;
  }

 private:
  enum class Order : std::uint8_t { kUnseen, kInOrder, kRecordLeftBehind };

  Step Follow(const Observation& seen, Offset most_completed, Offset least_completed);

  Order order_ = Order::kUnseen;
  Offset start_{};
  OffsetCount lag_ = 0;
  Offset end_{};
  Instant last_completion_;
  Offset completed_{};  // At most this many offsets of the partition are complete.
};

}  // namespace lagwatch::lag
