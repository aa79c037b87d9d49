// When a reported lag is less than the whole truth. Every output that sums lag up must say so.
#pragma once

#include <optional>
#include <string>

#include "model/report.h"

namespace lagwatch {

// Whether the true lag in seconds may be any amount above the reported one.
bool SecondsAreLowerBound(const TopicLag& topic);
bool SecondsAreLowerBound(const GroupReport& group);

// Why the group may have more backlog than its lag says; none if the lag covers all it reads.
std::optional<std::string> GapInLag(const Report& report, const GroupReport& group);

}  // namespace lagwatch
