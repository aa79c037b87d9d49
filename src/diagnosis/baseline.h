// What was written to a group's topics while it last kept up.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "diagnosis/consumers.h"
#include "diagnosis/timing.h"
#include "diagnosis/writes.h"
#include "model/report.h"

namespace lagwatch::diagnosis {

// Remembers those write rates, so that a rule can tell a surge of writes from a slower group. For
// the calculator's thread.
class Baseline {
 public:
  // Call for each poll that knows the `paces` of all its consumers. While the group is behind,
  // nothing changes.
  void Follow(const GroupReport& group, std::span<const Pace> paces, const ClusterWrites& writes,
              Moment now, const Timing& timing);

  // Null if the group has not been seen to keep up with the topic as it is now.
  [[nodiscard]] const UsualWrites* Find(std::string_view topic, const TopicWrites& writes) const;
  [[nodiscard]] WallTime KeptUpUntil() const { return until_; }

 private:
  std::vector<std::shared_ptr<const UsualWrites>> topics_;  // By name.
  WallTime until_;
};

}  // namespace lagwatch::diagnosis
