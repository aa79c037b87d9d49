#pragma once

#include <string>
#include <vector>

#include "app/serve/publication.h"
#include "http/route.h"

namespace lagwatch::app {

// Everything that the endpoint serves. `publication` must outlive the routes.
std::vector<http::Route> Routes(const std::string& telemetry_path, const Publication& publication);

}  // namespace lagwatch::app
