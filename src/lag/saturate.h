// Offsets are a stranger's numbers: anyone may commit the largest there is. Sums of them therefore
// stop at the largest value instead of wrapping. No argument may be negative.
#pragma once

#include <algorithm>
#include <limits>
#include <utility>

#include "model/units.h"

namespace lagwatch::lag {

constexpr OffsetCount SaturatingSum(OffsetCount a, OffsetCount b) {
  return a + std::min(b, std::numeric_limits<OffsetCount>::max() - a);
}

constexpr Offset SaturatingSum(Offset offset, OffsetCount count) {
  return Offset{SaturatingSum(std::to_underlying(offset), count)};
}

}  // namespace lagwatch::lag
