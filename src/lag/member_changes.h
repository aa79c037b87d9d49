// What differs between two memberships of a group. Pure functions, for any thread.
#pragma once

#include "model/group.h"
#include "model/report.h"

namespace lagwatch::lag {

// Who joined and left between two settled memberships, and how many partitions changed hands.
Rebalance Compare(const Membership& before, const Membership& after);

// Whether the members are the same, whatever they own.
bool SameMembers(const Membership& a, const Membership& b);
// Whether they also own the same partitions.
bool SameShares(const Membership& a, const Membership& b);

}  // namespace lagwatch::lag
