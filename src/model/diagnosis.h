// Why a group is in trouble, and who is to blame.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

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
  std::string topic;
  Maybe<PartitionId> partition;
  std::string client_id;
  std::string client_host;
  std::string text;  // The cause and its evidence, in one sentence.
};

}  // namespace lagwatch
