#pragma once

#include <memory>

#include "kafka/environment.h"

namespace lagwatch::kafka {

// The real clock and the real network. Connections work on the thread that calls Wait. Throws
// std::system_error if the process has no descriptors left.
std::unique_ptr<Environment> MakeNetwork();

}  // namespace lagwatch::kafka
