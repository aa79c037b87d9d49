#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <utility>

#include "model/report.h"

namespace lagwatch::render {

// Chooses the partitions that have series at --metrics.detail=troubled: for each group in trouble,
// its culprit and a few of its worst. A series that came and went with each poll would cost
// Prometheus more than one that stays, so a choice stands for as long as it is still a fair one,
// and for a while afterwards. For one thread.
class TroubledPartitions {
 public:
  static constexpr std::size_t kWorstOfAGroup = 4;
  static constexpr Duration kKeptFor = std::chrono::minutes(15);

  // Call with each report in turn. Clears `served` in the rows of all other partitions.
  void Choose(Report& report);

 private:
  using Partition = std::pair<InternedString, PartitionId>;  // With its topic.
  using Chosen = std::map<Partition, Instant>;               // Until when.

  static void ChooseFor(const GroupReport& group, Instant until, Chosen& chosen);

  std::map<InternedString, Chosen> by_group_;
};

}  // namespace lagwatch::render
