#pragma once

#include <ostream>

#include "clients.h"
#include "downtime.h"
#include "world.h"

namespace lagwatch::days {

// Writes what really happened, as the JSON that truth.py reads.
void WriteTruth(const Plan& plan, const Clients& clients, const Downtime& downtime,
                std::ostream& out);

}  // namespace lagwatch::days
