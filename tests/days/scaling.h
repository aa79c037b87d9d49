#pragma once

#include <cstdint>
#include <ostream>

namespace lagwatch::days {

// Plays one group that an autoscaler sizes by `consumers_needed`. An odd seed has steps of load,
// and an even one has daily cycles. Prints a line of JSON for each minute, which scaling.py judges.
void PlayScaling(std::uint64_t seed, std::ostream& out);

}  // namespace lagwatch::days
