// Why a group is in trouble, and who is to blame.
#pragma once

#include <cstdint>
#include <string_view>

#include "model/interned_string.h"
#include "model/units.h"

namespace lagwatch {

enum class Cause : std::uint8_t {
  kNoMembers,
  kStuckPartition,
  kStuckMember,
  kStuckGroup,
  kUnreadPartition,
  kReplayLoop,
  kOpenTransaction,
  kRebalancing,
  kSlowMember,
  kHotPartition,
  kProducerSurge,
  kSlowGroup,
  kUndetermined,
};

std::string_view Name(Cause cause);

// The parts of the culprit are empty where they are unknown or do not apply.
struct Diagnosis {
  Cause cause = Cause::kUndetermined;
  InternedString topic;
  Maybe<PartitionId> partition;
  InternedString client_id;
  InternedString client_host;
  InternedString text;  // The cause and its evidence, in one sentence.

  bool operator==(const Diagnosis&) const = default;
};

}  // namespace lagwatch
