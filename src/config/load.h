#pragma once

#include "config/assignment.h"
#include "config/configuration.h"
#include "config/environment.h"

namespace lagwatch::config {

// Reads the TOML file if one is named, and merges the sources. From strongest to weakest: flags,
// the environment, a [[cluster]] table, the top of the file. Files that options name are not read.
// Throws Error.
Configuration Load(const Assignments& flags, const Environment& environment);

}  // namespace lagwatch::config
