// Which of a group's commits still move while others stand. It has a row for each partition, so it
// is kept only for a group that is stalled or well on the way.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/report.h"

namespace lagwatch::diagnosis {

// What one partition shows of a stall.
struct Progress {
  enum class State : std::uint8_t {
    kStalled,
    kMoving,  // Its commit has moved while the stalled ones stood.
    kSilent,  // It shows nothing either way, as when it gets no records.
  };

  const TopicLag* topic = nullptr;
  const PartitionLag* row = nullptr;
  State state = State::kSilent;
  WallTime stalled_since;  // These three only if it is stalled.
  bool or_earlier = false;
  bool adopted = false;  // It stalled without an owner, and its owner has not had time to commit.
};

class CommitWatch {
 public:
  void Note(const GroupReport& group, Moment now, Duration grace);
  // For each partition of the group that was last noted, without ignored topics.
  [[nodiscard]] std::vector<Progress> Look(const GroupReport& group, Moment now,
                                           Duration grace) const;

 private:
  static constexpr Instant kNever = Instant::min();

  struct Row {
    Maybe<Offset> committed;
    Instant moved = kNever;
    Instant called = kNever;    // When it was flagged as stalled, if it still is.
    Instant orphaned = kNever;  // When it was last stalled without an owner.
    float stood_seconds = 0;    // When it was flagged.
    PartitionId partition = 0;
    bool inherited = false;  // It may have stood for longer.
  };

  static void MatchRows(const TopicLag& topic, std::vector<Row>& rows);

  std::map<std::string, std::vector<Row>, std::less<>> topics_;  // Rows are in the report's order.
};

}  // namespace lagwatch::diagnosis
