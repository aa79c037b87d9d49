#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include "model/units.h"

namespace lagwatch::lag {

// The present, and how exactly ages are wanted.
struct Precision {
  Moment now;
  Duration interval;

  // One poll interval or 2% of the age, whichever is larger.
  [[nodiscard]] Duration Tolerance(Instant arrival) const {
    return std::max(interval, (now.steady - arrival) / 50);
  }
};

// When the record at some offset arrived.
struct Arrival {
  Instant earliest = Instant::min();  // The minimum while there is no bound on that side.
  Instant estimate;
  Instant latest;
  // If compaction has removed that record, the next one that survives came no later than this.
  Instant latest_survivor;

  [[nodiscard]] bool Bounded() const { return earliest != Instant::min(); }
  // Whether the estimate is sure to be within the tolerance.
  [[nodiscard]] bool Tight(const Precision& precision) const {
    return Bounded() && latest - earliest <= precision.Tolerance(latest) * 19 / 10;
  }
  // Adds what `other` knows about the same record.
  void Narrow(const Arrival& other);
};

// How one partition's log grew, as points of offset and time. Watching its end gives points for
// free. What happened before that, or was thinned away, is found by bisecting on the records'
// timestamps, which are believed only as far as they agree with what was watched.
class Timeline {
 public:
  static constexpr std::size_t kCoarsePoints = 6;  // Kept of the part that every reader has passed.
  static constexpr std::size_t kFinePoints = 64;   // Kept of the rest.
  static constexpr std::size_t kMaxPoints = 192;   // Until the next Thin.

  // The log ended at `end` at some time from `asked` to `answered`.
  void Observe(Offset end, Instant asked, Instant answered, const Precision& precision);

  // An offset at or past the end has yet to arrive, and reads as arriving now.
  [[nodiscard]] Arrival Locate(Offset offset, const Precision& precision) const;

  // The time whose look-up would best narrow `known`, the arrival of `offset`; none if it is tight
  // or cannot be improved.
  [[nodiscard]] std::optional<Instant> NextProbe(Offset offset, const Arrival& known,
                                                 const Precision& precision) const;
  // Takes the result of that look-up: the first record stamped at or after `time`, if there is one.
  void Learn(Offset offset, Instant time, Maybe<Offset> found, std::optional<Instant> stamp,
             const Precision& precision);
  // No offset from here on needs a probe.
  [[nodiscard]] Offset SettledFrom() const { return settled_from_; }

  // Forgets what is below `start`, and detail that no reader from `first_reader` on will need.
  void Thin(Offset start, Maybe<Offset> first_reader, const Precision& precision);

  [[nodiscard]] std::size_t Size() const { return points_.size(); }

 private:
  // The log ended at `offset` from `first` to `last`: lower offsets came before, the rest after.
  struct Point {
    Offset offset{};
    Instant first;
    Instant last;
    bool is_record = false;  // A look-up found a record at this very offset.
    bool spent = false;      // Timestamps tell no more about the offsets up to the next point.
  };

  [[nodiscard]] std::size_t FirstAbove(Offset offset) const;
  void LearnOrigin(Maybe<Offset> found, std::optional<Instant> stamp, const Precision& precision);
  void MarkRecord(std::size_t index, Instant stamp);
  template <typename Scale>
  void RemoveLeastUseful(std::size_t begin, std::size_t end, Scale scale);
  void FindSettled(const Precision& precision);

  std::vector<Point> points_;  // By offset, and so by time.
  Offset settled_from_{};
  bool origin_searched_ = false;
};

}  // namespace lagwatch::lag
