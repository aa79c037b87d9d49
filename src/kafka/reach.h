#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/units.h"

namespace lagwatch::kafka {

// The steps of reaching a broker, in their order.
enum class Step : std::uint8_t { kName, kConnection, kTls, kLogin, kAnswer };

struct Obstacle {
  Step step = Step::kName;
  std::string cause;
};

// Resolves host:port and opens a connection, which it closes unused. The client library cannot tell
// an address that leads nowhere from a broker that stays silent.
std::optional<Obstacle> TryConnecting(const std::string& address, Duration timeout);

// The step that a Client's complaint is about, given that TryConnecting found no obstacle.
Step StepOf(const std::string& complaint);

}  // namespace lagwatch::kafka
