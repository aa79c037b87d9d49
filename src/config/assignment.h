#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/options.h"

namespace lagwatch::config {

// The text that one source (the flags, the environment or a TOML table) gives for one option. It
// has not been parsed or checked yet.
struct Assignment {
  const Option* option = nullptr;
  std::vector<std::string> values;  // Exactly one, unless the option is repeatable.
  // For errors: "--poll.interval", "LAGWATCH_POLL_INTERVAL" or "lagwatch.toml:7: poll.interval".
  std::string origin;

  // Adds what was written as one argument, which may be a comma-separated list.
  void Add(std::string_view text);
};

using Assignments = std::vector<Assignment>;

}  // namespace lagwatch::config
