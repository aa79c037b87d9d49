// Decodes the records of __consumer_offsets. Any bytes are safe: what is not understood is skipped.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "model/sample.h"

namespace lagwatch::kafka {

struct RecordKey {
  std::int16_t type = 0;
  std::string_view group;  // Points into the key.
};

// Keys of every type begin alike, so this is all that a commit costs.
std::optional<RecordKey> DecodeKey(std::string_view key);

// Whether the record is of a type that sets a group's generation or epoch.
bool HoldsEpoch(const RecordKey& key);

// What such a record sets; none for any other, and if that cannot be read. No `value` is a
// tombstone.
std::optional<EpochEvent> DecodeEpoch(const RecordKey& key, std::optional<std::string_view> value);

}  // namespace lagwatch::kafka
