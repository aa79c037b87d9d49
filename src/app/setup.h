#pragma once

#include <string>
#include <vector>

#include "config/assignment.h"
#include "config/configuration.h"
#include "http/protection.h"

namespace lagwatch::app {

// A configuration that is known to work, as far as can be told without the network.
struct Setup {
  config::Configuration configuration;
  http::Protection protection;
  std::vector<std::string> login_warnings;  // Logged on connecting.
};

// Merges `flags` with the environment and the TOML file, and checks every file that they name.
// Throws config::Error.
Setup ReadSetup(const config::Assignments& flags);

}  // namespace lagwatch::app
