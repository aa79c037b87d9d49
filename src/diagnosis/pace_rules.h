// Why a group that goes on committing is behind. Pure functions, for any thread.
#pragma once

#include "diagnosis/pace_facts.h"
#include "model/diagnosis.h"

namespace lagwatch::diagnosis {

// One of slow_member, hot_partition, producer_surge, slow_group and undetermined.
Diagnosis ExplainPace(const PaceFacts& facts);

// False where one member or one partition is to blame, and also where it only may be.
bool WouldMembersHelp(const PaceFacts& facts);

}  // namespace lagwatch::diagnosis
