#pragma once

#include <cstdint>

#include "lag/commit_tracker.h"
#include "model/report.h"

namespace lagwatch::lag {

// The forward moves of one poll on one topic, added up.
struct Advance {
  void Add(const CommitMove& move);

  OffsetCount offsets = 0;
  OffsetCount backlog_before = 0;
  OffsetCount known_lost = 0;
  OffsetCount overtaken = 0;
  OffsetCount overtaken_while_overdue = 0;
  bool fell_short = false;  // Some commit passed less than half of what had been waiting for it.
};

// Tells offsets that a group's commits jumped over from those that it read. Kafka keeps no trace of
// the difference, and reading can be very fast. So a jump is claimed only where the group has shown
// how fast it can read, had stopped just when the records were deleted, or was not there at all.
// For the calculator's thread.
class JumpDetector {
 public:
  struct Poll {
    Advance advance;
    Duration worked{};       // The time since the last poll, if the group could have read in it.
    Duration interval{};     // Of the polls.
    bool by_others = false;  // The group was not running, so someone else moved its commits.
    bool purges = false;     // It deletes this topic's records itself, once it has read them.
  };

  // Call for every poll.
  MissedOffsets Note(const Poll& poll);

 private:
  double fastest_ = 0;  // Offsets a second.
  double lately_ = 0;   // The same, over the last few moves.
  Duration worked_{};   // Since the last move.
  // In a row. Only a group that leaves records waiting is reading as fast as it can.
  std::uint8_t short_moves_ = 0;
};

}  // namespace lagwatch::lag
