// Label values that use what a rule's `match` captured: $1, ${1} or ${name}. $$ is a dollar sign.
// Safe from any thread.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "config/pattern.h"

namespace lagwatch::config {

inline constexpr std::size_t kMaxCaptureBytes = 128;

// Returns `value` with the captures of `match` in `group` filled in. None if the value uses
// captures and all of them are empty.
//
// Anyone who can name a group chooses the captured text. So that is cut at kMaxCaptureBytes, has _
// for each control character, and is not searched for further references.
std::optional<std::string> FillCaptures(std::string_view value, const Pattern& match,
                                        std::string_view group);

// The first reference in `value` to a capture that `match` lacks. It stays as it is written.
std::optional<std::string> UnknownCapture(std::string_view value, const Pattern& match);

}  // namespace lagwatch::config
