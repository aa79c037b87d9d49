#pragma once

#include <cstdint>
#include <optional>

#include "stream.h"
#include "world.h"

namespace lagwatch::days {

// A group's place in one partition.
struct Cursor {
  Stream* stream;
  PartitionId id;
  double position = 0;
  std::optional<std::int64_t> commit;
  std::int64_t furthest = 0;  // Of its commits.
  // Since when a readable record has waited, with no commit getting further.
  std::optional<Time> waiting_since;
  bool noticed = true;  // The clients know that the partition exists.
  bool stuck = false;

  [[nodiscard]] lag::Log& Log() const { return *stream->partitions[id].log; }
  [[nodiscard]] std::int64_t StableOffset() const { return Log().open_from.value_or(Log().end); }
};

}  // namespace lagwatch::days
