// Facts that the calculator asks for between two polls, and the poller's answers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/units.h"

namespace lagwatch {

// One question about a partition. Without `answered`, the other results mean nothing.
struct Question {
  enum class Kind : std::uint8_t {
    kFirstAtTime,   // The first record stamped at or after `time`.
    kStableOffset,  // The last stable offset.
    kNextReadable,  // The first record at or after `from` that a consumer would be given.
  };

  Kind kind = Kind::kFirstAtTime;
  std::string topic;
  PartitionId partition = 0;
  BrokerId leader{};
  WallTime time;
  Offset from{};

  bool answered = false;
  // Unknown when there is no such record.
  Maybe<Offset> offset;
  std::optional<WallTime> timestamp;
  // kNextReadable without a record: nothing is readable from `from` up to here.
  Offset searched_to{};
};

// How a topic loses records.
struct Retention {
  bool compacts = false;
  // Set only where age alone decides when a record is deleted.
  std::optional<Duration> deletes_after;
};

struct RetentionQuestion {
  std::string topic;
  std::optional<Retention> answer;
};

// A round has at most one question of each kind for a partition.
struct Questions {
  std::vector<Question> partitions;
  std::vector<RetentionQuestion> retentions;

  [[nodiscard]] bool empty() const { return partitions.empty() && retentions.empty(); }
};

}  // namespace lagwatch
