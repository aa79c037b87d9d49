#pragma once

#include <string>
#include <vector>

#include "http/route.h"

namespace lagwatch::http {

// The web page at / and its files, which are built in from src/http/page. All its links are
// relative, so it works below any prefix of a proxy.
std::vector<Route> PageRoutes(const std::string& telemetry_path);

}  // namespace lagwatch::http
