#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/units.h"

namespace lagwatch {

// `bytes` as valid UTF-8, which is all that Prometheus and JSON accept. Valid text is unchanged;
// anything else is C-escaped, so that different names stay different.
std::string ValidText(std::string_view bytes);

// Numbers in sentences. None may be negative.
std::string WithCommas(std::string digits);                        // 88,120
std::string NumberText(std::int64_t number);                       // The same.
std::string CountText(std::int64_t count, std::string_view noun);  // 4 partitions

// Such as "2m10s", to the second unless it is shorter than one.
std::string ReadableDuration(Duration duration);

}  // namespace lagwatch
