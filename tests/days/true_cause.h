// What is really wrong with a group, from its faults and not from anything that lagwatch sees.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "consumer.h"
#include "model/diagnosis.h"

namespace lagwatch::days {

struct TrueCause {
  struct Place {
    std::string topic;
    PartitionId partition = 0;
    std::string client_id;  // Of its owner, if it has one.
  };

  Cause cause = Cause::kUndetermined;
  std::vector<Place> places;  // The partitions at fault.

  // Whether all that the diagnosis names is at fault, whatever cause it gives.
  [[nodiscard]] bool Admits(const Diagnosis& diagnosis) const;
  // Whether it also has this cause, and names each part of the culprit that the cause has.
  [[nodiscard]] bool IsToldBy(const Diagnosis& diagnosis) const;
};

// None while nothing is wrong. What is stuck goes by the smallest description that covers it: a
// member's only partition is a stuck partition, and a group's only member is a stuck member.
std::optional<TrueCause> FindTrueCause(const Consumer& consumer);

}  // namespace lagwatch::days
