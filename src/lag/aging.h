// What becomes of a report when no newer one follows, as when the poll thread is stuck. Pure
// functions, for any thread.
#pragma once

#include <cstdint>

#include "config/settings.h"
#include "model/report.h"

namespace lagwatch::lag {

enum class Freshness : std::uint8_t {
  kFresh,
  kOverdue,    // The next report is late: the numbers are served, flagged `unknown`.
  kWithdrawn,  // They are too old to serve.
};

// `age` is the time since the report was taken.
Freshness FreshnessAt(Duration age, const config::Poll& poll);

// `report` as it is to be served at `freshness`. Names and counters always stay.
Report Aged(Report report, Freshness freshness);

}  // namespace lagwatch::lag
