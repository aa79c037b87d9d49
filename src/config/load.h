// Makes a validated Configuration from flags, the environment and TOML files. The functions keep no
// state.
#pragma once

#include <string>
#include <vector>

#include "config/assignment.h"
#include "config/configuration.h"
#include "config/environment.h"
#include "config/toml_file.h"

namespace lagwatch::config {

// The files and folders that --config names. Throws Error.
std::vector<std::string> ConfigPaths(const Assignments& flags, const Environment& environment);

// Merges the sources. From strongest to weakest: flags, the environment, a [[cluster]] table, the
// top of a later file, the top of an earlier one. Clusters and rules add up. Files that options
// name are not read. Throws Error.
Configuration Merge(const Assignments& flags, const Environment& environment,
                    const std::vector<TomlFile>& files);

// The same, with the files of --config as they are now.
Configuration Load(const Assignments& flags, const Environment& environment);

}  // namespace lagwatch::config
