// How fast each member of a group reads. Only sums are kept, so its size does not grow with the
// group's partitions.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "diagnosis/timing.h"
#include "diagnosis/writes.h"
#include "model/report.h"

namespace lagwatch::diagnosis {

// How fast a consumer reads. It is measured from one commit to a later one, so the rise of lag
// between commits does not distort it. For a consumer that is behind, both commits are from after
// it fell behind, so `read` is as fast as it can go.
struct Pace {
  enum class Direction : std::uint8_t {
    kCurrent,  // Its commits leave no old records.
    kSteady,   // It is behind, by about as much as before.
    kLosing,
    kGaining,
  };

  Direction direction = Direction::kCurrent;
  double read = 0;  // Offsets a second.
  double written = 0;
  double lag = 0;  // These two are as of its last commit.
  double age_seconds = 0;
  bool whole_window = false;  // Otherwise it is over half of one at least.
};

// Measures the pace of one member, or of a whole group whose partitions have no owners. For the
// calculator's thread.
class Consumer {
 public:
  // Of its partitions, in one poll.
  struct Totals {
    std::uint64_t signature = 0;  // Changes with the member, and with its partitions.
    std::uint64_t position = 0;   // It may wrap round; only differences count.
    double lag = 0;
    float age_seconds = 0;
    std::int32_t partitions = 0;
    bool has_backlog = false;
  };

  void Note(Instant now, const Totals& totals, const Timing& timing);

  [[nodiscard]] std::int32_t Partitions() const { return partitions_; }
  [[nodiscard]] bool IsBehind() const { return marks_->behind; }
  // The time between its last two commits, as far as there was anything to commit.
  [[nodiscard]] Duration CommitInterval() const { return marks_->last_interval; }
  // None until it has been watched for long enough, nor once its commits are overdue. A status of
  // `falling_behind` vouches for a loss of ground that is too slow to show in one window.
  [[nodiscard]] std::optional<Pace> GetPace(Instant now, const Timing& timing,
                                            bool falling_behind) const;

 private:
  struct Mark {
    Instant time;
    std::uint64_t position = 0;
    double lag = 0;
    float age_seconds = 0;
  };

  struct Marks {
    Mark oldest;
    Mark middle;
    Mark latest;
    Duration last_interval{};
    bool behind = false;
  };

  std::uint64_t signature_ = 0;
  std::uint64_t position_ = 0;
  std::int32_t partitions_ = 0;
  OnDemand<Marks> marks_;  // None until it has committed, or had nothing to read.
};

// All the consumers of one group. Their measurements start again after a rebalance, a rewind or a
// jump. For the calculator's thread.
class Consumers {
 public:
  void Note(const GroupReport& group, const ClusterWrites& writes, Instant now,
            const Timing& timing);

  // In the order of the group's members, unless `Pooled`. Empty if this poll told nothing.
  [[nodiscard]] std::span<const Consumer> All() const { return consumers_; }
  // There is one consumer for the whole group: a share group, or one that commits without joining.
  [[nodiscard]] bool Pooled() const { return pooled_; }
  // An index into `All`; none for a partition that nobody has.
  [[nodiscard]] Maybe<std::int32_t> IndexOf(const PartitionLag& row) const {
    return pooled_ ? Maybe(0) : row.owner;
  }

 private:
  [[nodiscard]] std::vector<Consumer::Totals> AddUp(const GroupReport& group,
                                                    const ClusterWrites& writes) const;

  std::vector<Consumer> consumers_;
  Maybe<std::int64_t> rebalances_;
  std::int64_t rewinds_ = 0;
  bool pooled_ = false;
};

}  // namespace lagwatch::diagnosis
