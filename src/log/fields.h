// Escapes untrusted text for log lines and terminals. Any bytes are accepted. Safe from any thread.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "log/log.h"

namespace lagwatch::log {

// A longer value is cut, and ends in "...". Kafka allows 32 KB in a group's name.
inline constexpr std::size_t kMaxValueBytes = 4096;

// `fields` as they continue a line: ` key=value` or `,"key":"value"`. Whatever bytes a value holds,
// the result is valid UTF-8 on one line, with nothing that a terminal would act on.
std::string Encode(Fields fields, Format format);

// `bytes` for a terminal: unchanged if they are visible text on one line, and otherwise C-escaped.
std::string Printable(std::string_view bytes);

}  // namespace lagwatch::log
