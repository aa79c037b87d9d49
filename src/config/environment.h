#pragma once

#include <map>
#include <string>

#include "config/assignment.h"

namespace lagwatch::config {

using Environment = std::map<std::string, std::string>;

Environment ProcessEnvironment();

// The options that LAGWATCH_* variables set. An empty variable counts as unset. Throws Error for
// one that is neither an option's nor Kubernetes' own.
Assignments ReadEnvironment(const Environment& environment);

// Fills gaps in a login from the three variables that kafka_exporter reads.
void ApplyLoginVariables(const Environment& environment, Sasl& sasl);

}  // namespace lagwatch::config
