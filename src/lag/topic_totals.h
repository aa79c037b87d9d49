#pragma once

#include <cstdint>

#include "lag/commit_tracker.h"
#include "lag/jumps.h"
#include "lag/status.h"
#include "model/report.h"

namespace lagwatch::lag {

// One poll's readings of one group on one topic, gathered over the partitions. It lives for one
// poll, on the calculator's thread.
struct TopicTotals {
  // Also adds the partition to the sums in `lag`.
  void Add(const Reading& reading, TopicLag& lag);
  // Call once all have been added.
  void ReportAge(TopicLag& lag) const;
  // Whether some backlog has waited for clearly longer than the group usually lets it.
  [[nodiscard]] bool IsAnyOverdue(const TopicContext& context) const;

  double least_seconds = 0;
  double most_seconds = 0;
  double most_searched_seconds = 0;  // The same over the partitions that are still being searched.
  bool undated = false;
  bool held = false;        // Some partition waits for a transaction.
  bool losing = false;      // Some partition loses ground.
  bool found_lost = false;  // As in Reading.
  std::int32_t keeping_up = 0;
  std::int32_t unclear = 0;  // Partitions on which something waits, is lost or is unknown.
  OffsetCount produced = 0;
  OffsetCount newly_lost = 0;
  OffsetCount completed_beyond = 0;

  bool moved = false;
  bool rewound = false;
  Advance advance;
  Duration ended_wait{};  // These two are the longest of the CommitMoves'.
  Duration ended_pause{};

  TopicFacts facts;

 private:
  void AddNumbers(const Reading& reading, TopicLag& lag);
  void AddMove(const CommitMove& move);
  void AddBacklog(const Reading& reading);
};

}  // namespace lagwatch::lag
