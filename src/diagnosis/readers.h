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

// Between two of a reader's commits, so that the saw of its lag does not enter. For a reader that
// is behind, both are from after it fell behind, and `read` is as fast as it can go.
struct Pace {
  enum class Course : std::uint8_t {
    kCurrent,  // Its commits leave no old records.
    kSteady,   // It is behind, by about as much as before.
    kLosing,
    kGaining,
  };

  Course course = Course::kCurrent;
  double read = 0;  // Offsets a second.
  double written = 0;
  double lag = 0;  // These two are as of its last commit.
  double age_seconds = 0;
  bool whole_window = false;  // Otherwise it is over half of one at least.
};

// One member; or all of a group whose partitions have no owners.
class Reader {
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

class Readers {
 public:
  void Note(const GroupReport& group, const ClusterWrites& writes, Instant now,
            const Timing& timing);

  // In the order of the group's members, unless `Pooled`. Empty if this poll told nothing.
  [[nodiscard]] std::span<const Reader> All() const { return readers_; }
  // There is one reader for the whole group: a share group, or one that commits without joining.
  [[nodiscard]] bool Pooled() const { return pooled_; }
  // An index into `All`; none for a partition that nobody has.
  [[nodiscard]] Maybe<std::int32_t> IndexOf(const PartitionLag& row) const {
    return pooled_ ? Maybe(0) : row.owner;
  }

 private:
  [[nodiscard]] std::vector<Reader::Totals> AddUp(const GroupReport& group,
                                                  const ClusterWrites& writes) const;

  std::vector<Reader> readers_;
  Maybe<std::int64_t> rebalances_;
  std::int64_t rewinds_ = 0;
  bool pooled_ = false;
};

}  // namespace lagwatch::diagnosis
