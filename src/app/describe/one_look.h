// The statuses that `describe` can give after a single poll. Any thread may call it.
#pragma once

#include "config/settings.h"
#include "model/report.h"

namespace lagwatch::app {

// The calculator waits to see a commit move before it judges a group with backlog. This judges such
// groups by the backlog's age, where that is evidence enough:
// - `ok` if every record that waits is surely younger than the grace period;
// - `stopped` if one is surely older, and the group's members have all gone.
void JudgeOneLook(const config::Cluster& settings, Report& report);

}  // namespace lagwatch::app
