#pragma once

#include <absl/container/inlined_vector.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "history/rebalance_members.h"
#include "model/report.h"

namespace lagwatch::history {

// A group's totals at one poll.
struct Levels {
  Maybe<float> lag;
  Maybe<float> seconds;
  Maybe<float> produce_rate;
  Maybe<float> consume_rate;
};

struct HistoryPoint {
  WallTime time;
  Levels levels;
};

// The last hour of one cluster's groups, for charts. Groups share a fixed number of points, so the
// more there are, the wider apart their points lie. Abandoned groups, whose lines are straight,
// share a smaller number of their own and never crowd out the others.
//
// The points take at most kMaxSharedBytes, plus 48 bytes for each group. One thread appends; any
// may read.
class History {
 public:
  static constexpr std::chrono::seconds kSpan = std::chrono::hours(1);
  static constexpr std::size_t kMaxSharedBytes = std::size_t{3} << 20;

  // A group that `report` lacks is forgotten.
  void Append(std::shared_ptr<const Report> report);

  // Oldest first. The last point is that of `group`, which belongs to `report`.
  [[nodiscard]] std::vector<HistoryPoint> Of(const Report& report, const GroupReport& group) const;

  // When the first report was taken.
  [[nodiscard]] WallTime Began() const;
  [[nodiscard]] const RebalanceMembers& Members() const { return members_; }

  // Of the points.
  [[nodiscard]] std::size_t Bytes() const;

 private:
  struct Point {
    std::uint32_t second = 0;  // Since origin_.
    Levels levels;
  };
  using Track = absl::InlinedVector<Point, 2>;

  [[nodiscard]] std::uint32_t SecondOf(const Report& report) const;
  void Realign(const Report& report);
  static void Extend(Track& track, std::size_t quota, std::uint32_t now, const GroupReport& group);

  mutable std::mutex mutex_;
  Moment origin_;
  RebalanceMembers members_;
  std::shared_ptr<const Report> newest_;
  std::vector<Track> tracks_;  // One for each group of newest_, which has the names.
};

}  // namespace lagwatch::history
