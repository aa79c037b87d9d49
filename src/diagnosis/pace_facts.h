// Gathers the rates of one group in one poll, by member and by partition, now and before its
// trouble. For the calculator's thread.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "diagnosis/baseline.h"
#include "diagnosis/consumers.h"
#include "diagnosis/timing.h"
#include "diagnosis/writes.h"
#include "model/report.h"

namespace lagwatch::diagnosis {

// Offsets a second that are written to some partitions.
struct Flow {
  double usual = 0;  // Zero without a baseline.
  double recent = 0;
  double since = 0;  // The mean since the baseline, which still shows a burst that is over.

  void Add(const Flow& other);
  [[nodiscard]] double Highest() const { return std::max(recent, since); }
  [[nodiscard]] bool RoseBy(double factor) const { return Highest() > factor * usual; }
};

struct ConsumerFacts {
  const Member* member = nullptr;  // Null for a pool.
  std::optional<Pace> pace;
  std::int32_t partitions = 0;
  bool behind = false;
  // Whether the diagnosis is about this consumer: it loses ground, or it is behind while no
  // consumer loses ground.
  bool lagging = false;
  Flow flow;
};

struct PartitionFacts {
  PartitionId id = 0;
  std::int32_t consumer = 0;
  bool behind = false;
  Flow flow;
};

struct TopicFlows {
  const TopicLag* lag = nullptr;
  std::vector<PartitionFacts> partitions;  // Those that somebody has.
  Flow flow;
};

// It points into the group's report.
struct PaceFacts {
  std::vector<ConsumerFacts> consumers;
  std::vector<TopicFlows> topics;  // Those that a lagging consumer has a part of.
  bool shares = false;             // Every member can read every partition.
  bool has_baseline = false;       // For all of `topics`.
  WallTime kept_up_until;
  WallTime now;

  // Of the lagging consumers together.
  std::int32_t lagging = 0;
  bool losing = false;
  double read = 0;
  double written = 0;
  Flow flow;
};

PaceFacts GatherPaceFacts(const GroupReport& group, const Consumers& consumers,
                          const ClusterWrites& writes, const Baseline& baseline, Moment now,
                          const Timing& timing);

}  // namespace lagwatch::diagnosis
