// Which of a group's commits still move while others stand. It has a row for each partition, so it
// is kept only for a group that is stalled or well on the way.
#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "model/report.h"

namespace lagwatch::diagnosis {

// What one partition shows of a stall.
struct CommitProgress {
  enum class State : std::uint8_t {
    kStalled,
    kMoving,  // Its commit has moved while the stalled ones stood.
    kSilent,  // It shows nothing either way, as when it gets no records.
  };

  const TopicLag* topic = nullptr;
  PartitionLag row;
  State state = State::kSilent;
  WallTime stalled_since;  // These three only if it is stalled.
  bool or_earlier = false;
  bool adopted = false;  // It stalled without an owner, and its owner has not had time to commit.
};

// What CommitWatch remembers of one partition.
struct WatchedCommit {
  PartitionId partition = 0;
  Maybe<Offset> committed;
  Maybe<Instant> moved;
  Maybe<Instant> flagged;   // When it was flagged as stalled, if it still is.
  Maybe<Instant> orphaned;  // When it was last stalled without an owner.
  float stood_seconds = 0;  // When it was flagged.
  bool inherited = false;   // It may have stood for longer.

  static auto Fields(auto& row) {
    auto& [a, b, c, d, e, f, g] = row;
    return std::tie(a, b, c, d, e, f, g);
  }
};

// Call Note with each report of the group, on the calculator's thread.
class CommitWatch {
 public:
  void Note(const GroupReport& group, Moment now, Duration grace);
  // For each partition of the group that was last noted, without ignored topics.
  [[nodiscard]] std::vector<CommitProgress> ListProgress(const GroupReport& group, Moment now,
                                                         Duration grace) const;

 private:
  using Row = WatchedCommit;

  struct Topic {
    InternedString name;
    PackedRows<Row> rows;
  };

  // One for each of the topic's partitions, with what is known of it.
  [[nodiscard]] std::vector<Row> MatchRows(const TopicLag& topic) const;

  std::vector<Topic> topics_;  // The topics and their rows are those of the last report.
};

}  // namespace lagwatch::diagnosis
