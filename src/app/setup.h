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

// Reads and checks every file that the settings name. Throws config::Error.
Setup CheckSetup(config::Configuration configuration);

// The same, after merging `flags` with the environment and the TOML files.
Setup ReadSetup(const config::Assignments& flags);

}  // namespace lagwatch::app
