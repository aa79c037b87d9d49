// How the API and `describe` spell group ids, hosts and flags. Pure functions, for any thread.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/report.h"

namespace lagwatch::render {

// A short stand-in for a name that is too long for a URL.
std::string GroupId(std::string_view name);

// Without the slash that Kafka puts before a client's address.
std::string_view BareHost(std::string_view host);

std::vector<std::string_view> FlagNames(Flags flags);

}  // namespace lagwatch::render
