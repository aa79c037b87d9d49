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

// Reads the record type and the group, with which keys of every type begin. A commit needs no more
// decoding than this. None if the key is not understood.
std::optional<RecordKey> DecodeKey(std::string_view key);

// Whether the record is of a type that sets a group's generation or epoch.
bool HoldsEpoch(const RecordKey& key);

// The generation or epoch that such a record sets. None for any other record, or if the value
// cannot be read. For a tombstone, `value` is none.
std::optional<EpochEvent> DecodeEpoch(const RecordKey& key, std::optional<std::string_view> value);

}  // namespace lagwatch::kafka
