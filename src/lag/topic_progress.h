#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "lag/pace.h"
#include "lag/reader.h"
#include "lag/status.h"
#include "lag/topic_log.h"
#include "model/group.h"
#include "model/report.h"

namespace lagwatch::lag {

// A reader with a wish. The pointers hold until the next sample is folded in.
struct Doubt {
  Reader* reader;
  TopicLog* topic;
  const Circumstances* circumstances;
};

// After a cold start nearly every reader has one, and a vector would double past that.
using Doubts = std::deque<Doubt>;

// A partition that a group has a commit on, owns, or both.
struct Seat {
  PartitionId partition = 0;
  Maybe<std::int32_t> owner;
};

// One group's progress through one topic.
class TopicProgress {
 public:
  struct Input {
    Circumstances circumstances;  // Without what depends on the topic.
    Duration stall_after{};
    Duration group_rhythm{};       // A quiet topic is slow to show its own.
    bool ownership_known = false;  // The group has members, and their assignments are settled.
    std::span<const Commit> commits;
  };
  struct Outcome {
    TopicFacts facts;
    Duration ended_wait{};
    bool moved = false;
    bool rewound = false;
  };

  // Keeps the readers that remain. `seats` are by partition.
  void Reseat(std::span<const Seat> seats);

  // Fills in `lag`, and adds the readers that wish to know more to `doubts`.
  Outcome Update(TopicLog& topic, const Input& input, TopicLag& lag, Doubts& doubts);

 private:
  struct Totals;

  void StartAfresh(std::uint64_t life);
  void ReportPace(const Totals& totals, const TopicLog& topic, TopicLag& lag);

  std::uint64_t life_ = 0;
  std::vector<Reader> readers_;
  Circumstances circumstances_;
  Rhythm rhythm_;
  Trend trend_;
  Rates rates_;
  std::optional<WallTime> last_progress_;
};

}  // namespace lagwatch::lag
