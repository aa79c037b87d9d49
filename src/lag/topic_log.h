#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/settings.h"
#include "lag/timeline.h"
#include "lag/topic_activity.h"
#include "model/question.h"
#include "model/report.h"
#include "model/sample.h"

namespace lagwatch::lag {

struct Producer {
  std::int64_t id = 0;
  std::string transactional_id;  // Empty if unknown.
};

// A transaction that has been found open at a partition's last stable offset.
struct HeldBack {
  Instant until = Instant::min();  // It counts as open till then.
  Instant since;                   // When it was first found open.
  Instant producer_due = Instant::min();
  std::optional<Producer> producer;  // Who opened it, if it is long and that could be learnt.
};

// Asked for only where size can cause a deletion, and some group is behind.
struct PartitionSize {
  float bytes_per_offset = 0;  // Zero while unknown.
  Instant due = Instant::min();
};

// What is known of one partition, shared by all the groups that read it.
struct PartitionLog {
  Placement placement;
  bool fresh = false;     // This poll read `end`.
  bool cut_back = false;  // And found it lower than before.
  Maybe<Offset> start;
  Maybe<Offset> end;
  OffsetCount growth = 0;  // Since the poll before, if both read it.
  Instant start_read;      // These two are no later than the reading.
  Instant end_read;
  Instant end_answered;  // And this is no earlier.
  Timeline timeline;
  Maybe<Offset> first_reader;  // The lowest position in this poll that is expected to move.

  // The last stable offset, which only rises. Asked for only when it matters.
  Maybe<Offset> stable;
  Instant stable_asked = Instant::min();
  OnDemand<HeldBack> held;
  OnDemand<PartitionSize> size;
};

// The times of one poll, for the facts that carry none of their own.
struct PollTimes {
  Instant began;
  Instant oldest_shown;  // What was read before this is withdrawn.
};

// What is known of a topic's partitions, shared by all groups. A topic that is deleted and created
// again gets a new TopicLog, with another `life`. For the calculator's thread.
class TopicLog {
 public:
  TopicLog(std::string name, std::uint64_t life) : name_(std::move(name)), life_(life) {}

  [[nodiscard]] bool IsSameTopic(const TopicSample& sample) const;
  void Update(const TopicSample& sample, PollTimes times, const Precision& precision,
              const config::Thresholds& thresholds);
  // Call once every reader has been updated.
  void Thin(const Precision& precision);
  [[nodiscard]] TopicReport MakeReport(Instant oldest_shown) const;

  [[nodiscard]] const std::string& Name() const { return name_; }
  [[nodiscard]] std::uint64_t Life() const { return life_; }
  [[nodiscard]] PartitionId PartitionCount() const {
    return static_cast<PartitionId>(partitions_.size());
  }
  // The partitions whose end rose in this poll. The first call in a poll takes linear time.
  const std::vector<PartitionId>& Grown();
  // Null for a partition that the topic is not known to have.
  PartitionLog* Partition(PartitionId id) {
    return id >= 0 && std::cmp_less(id, partitions_.size()) ? &partitions_[id] : nullptr;
  }

  std::optional<Retention> retention;
  Instant retention_due = Instant::min();
  bool has_backlog = false;  // For some group, in this poll.

 private:
  std::string name_;
  std::uint64_t life_;
  TopicId id_{};
  bool exported_ = true;
  Instant described_ = Instant::min();
  std::vector<PartitionLog> partitions_;
  std::optional<std::vector<PartitionId>> grown_;
  TopicActivity activity_;
};

using TopicLogs = std::map<std::string, TopicLog, std::less<>>;

}  // namespace lagwatch::lag
