// The two JSON forms in which frameworks store offsets.
#pragma once

#include <cstdint>
#include <string_view>

#include "outside/offsets.h"

namespace lagwatch::outside {

enum class Parsed : std::uint8_t { kAdded, kOtherShape, kNotJson };

// Each adds to `offsets` only if the whole of `json` has its shape.

// Spark's Kafka source: {"orders":{"0":42,"1":7}}
Parsed AddSparkOffsets(std::string_view json, Offsets& offsets);

// Storm's spout: {"topic":"orders","partition":0,"offset":42,…}
Parsed AddStormOffset(std::string_view json, Offsets& offsets);

}  // namespace lagwatch::outside
