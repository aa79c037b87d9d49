// The rates of one group in one poll, by member and by partition, now and before its trouble.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "diagnosis/baseline.h"
#include "diagnosis/readers.h"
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

struct ReaderFacts {
  const Member* member = nullptr;  // Null for a pool.
  std::optional<Pace> pace;
  std::int32_t partitions = 0;
  bool behind = false;
  // It is one of those to explain: it loses ground, or it is behind and none does.
  bool lagging = false;
  Flow flow;
};

struct PartitionFacts {
  PartitionId id = 0;
  std::int32_t reader = 0;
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
  std::vector<ReaderFacts> readers;
  std::vector<TopicFlows> topics;  // Those that a lagging reader has a part of.
  bool shares = false;             // Every member can read every partition.
  bool has_baseline = false;       // For all of `topics`.
  WallTime kept_up_until;
  WallTime now;

  // Of the lagging readers together.
  std::int32_t lagging = 0;
  bool losing = false;
  double read = 0;
  double written = 0;
  Flow flow;
};

PaceFacts GatherPaceFacts(const GroupReport& group, const Readers& readers,
                          const ClusterWrites& writes, const Baseline& baseline, Moment now,
                          const Timing& timing);

}  // namespace lagwatch::diagnosis
