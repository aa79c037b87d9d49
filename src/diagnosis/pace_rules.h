// Why a group that goes on committing is behind. Each rule is a small pure function.
#pragma once

#include "diagnosis/pace_facts.h"
#include "model/diagnosis.h"

namespace lagwatch::diagnosis {

// One of slow_member, hot_partition, producer_surge, slow_group and undetermined.
Diagnosis ExplainPace(const PaceFacts& facts);

// Whether one member of several may be to blame, though the evidence does not suffice to say so.
bool MayBeOneMember(const PaceFacts& facts);

}  // namespace lagwatch::diagnosis
