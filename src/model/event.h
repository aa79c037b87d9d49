// Something that happened to a group between two polls.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/units.h"

namespace lagwatch {

struct Event {
  enum class Kind : std::uint8_t { kStatus, kRebalance, kRewind, kSkip, kLoss, kVanished };

  WallTime time;  // Of the poll that saw it.
  Kind kind = Kind::kStatus;
  std::string group;
  std::string topic;                    // Of a rewind, a skip or a loss.
  std::vector<PartitionId> partitions;  // Likewise; only the first few.
  Maybe<std::int64_t> count;            // Offsets, or rebalances.
  std::string text;                     // All of it in words, without the group's name.
};

std::string_view Name(Event::Kind kind);

}  // namespace lagwatch
