// Options that are given as environment variables.
#pragma once

#include <map>
#include <string>

#include "config/assignment.h"

namespace lagwatch::config {

using Environment = std::map<std::string, std::string>;

// A copy of this process's variables.
Environment ProcessEnvironment();

// The options that LAGWATCH_* variables set. An empty variable counts as unset. Throws Error for
// one that is neither an option's nor Kubernetes' own.
Assignments ReadEnvironment(const Environment& environment);

// Fills the empty fields of `sasl` from the three variables that kafka_exporter reads:
// SASL_USER_PASSWORD, SASL_OAUTHBEARER_TOKEN_URL and AWS_REGION.
void ApplyLoginVariables(const Environment& environment, Sasl& sasl);

}  // namespace lagwatch::config
