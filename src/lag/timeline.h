#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "model/question.h"
#include "model/units.h"

namespace lagwatch::lag {

// The present, and how exactly ages are wanted.
struct Precision {
  Moment now;
  Duration interval;

  // Ages up to this many intervals are wanted to within one; older ones to within the same share.
  static constexpr int kKnee = 50;

  // One poll interval or 2% of the age, whichever is larger.
  [[nodiscard]] Duration Tolerance(Instant arrival) const {
    return std::max(interval, (now.steady - arrival) / kKnee);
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
  static constexpr std::size_t kFinePoints = 128;  // Kept of the rest.
  static constexpr std::size_t kMaxPoints = 512;   // Until the next Thin.

  // The log ended at `end` at some time from `asked` to `answered`.
  void Observe(Offset end, Instant asked, Instant answered, const Precision& precision);

  // Starts loading the newest points into the CPU's cache, for a Locate that follows soon.
  void Prefetch() const {
    if (points_.size() < 2) return;
    __builtin_prefetch(&points_[points_.size() - 2]);
    __builtin_prefetch(&points_.back().first);
  }

  // An offset at or past the end has yet to arrive, and reads as arriving now.
  [[nodiscard]] Arrival Locate(Offset offset, const Precision& precision) const;

  // The time whose look-up would best narrow `known`, the arrival of `offset`; none if it is tight
  // or cannot be improved.
  [[nodiscard]] std::optional<Instant> NextProbe(Offset offset, const Arrival& known,
                                                 const Precision& precision) const;
  // Takes the result of that look-up: the first record stamped at or after `time`, if there is one.
  void Learn(Offset offset, Instant time, Maybe<Offset> found, std::optional<Instant> stamp,
             const Precision& precision);
  // False where look-ups have been tried around `offset`, and the stamps proved useless.
  [[nodiscard]] bool StampsMayHelp(Offset offset) const;
  // Where the search for `offset` stands, to go with a look-up of `time`. Call after an Observe.
  [[nodiscard]] SearchMark Mark(Offset offset, Instant time) const;
  // Like Learn, for a look-up that was asked for at `mark`. Drops a result that no longer applies.
  void LearnMarked(Offset offset, const SearchMark& mark, Maybe<Offset> found,
                   std::optional<Instant> stamp, const Precision& precision);
  // The first offset from `from` to `to` whose arrival a look-up could usefully narrow.
  [[nodiscard]] Maybe<Offset> FirstLoose(Offset from, Offset to, const Precision& precision) const;
  // No offset from here on needs a probe.
  [[nodiscard]] Offset SettledFrom() const { return settled_from_; }

  // Forgets what is below `start`, and detail that no reader from `first_reader` on will need.
  void Thin(Offset start, Maybe<Offset> first_reader, const Precision& precision);

  [[nodiscard]] std::size_t Size() const { return points_.size(); }

 private:
  // How far the timestamps of the offsets from one point to the next are believed. Before they may
  // refine what was watched, one look-up at each end checks that they agree with it.
  enum class Stamps : std::uint8_t { kUnchecked, kNotEarly, kBelieved, kUseless };
  // The search of the time before the first point.
  enum class BackfillState : std::uint8_t { kTryRecent, kTryOldest, kSearched };

  // Lower offsets had come by `first`. This one and the rest came from `Last` on.
  struct Point {
    Point(Offset at, Instant lower_by, Instant last, bool record, Stamps believed)
        : offset(at), first(lower_by), is_record(record), stamps(believed) {
      SetLast(last);
    }

    [[nodiscard]] Instant Last() const { return kEarliest + Duration(last_ms); }
    void SetLast(Instant last) { last_ms = (last - kEarliest).count() & 0xff'ffff'ffff'ffff; }

    // 56 bits span a million years each way, and leave room for the rest in the same word.
    static constexpr Instant kEarliest{Duration(-(std::int64_t{1} << 55))};

    Offset offset;
    Instant first;
    std::uint64_t last_ms : 56 = 0;
    bool is_record : 1;  // A look-up found a record at this very offset, stamped `Last`.
    Stamps stamps : 2;
  };
  static_assert(sizeof(Point) == 24);

  [[nodiscard]] std::size_t FirstAbove(Offset offset) const;
  [[nodiscard]] SearchMark::Step NextStep(std::size_t above) const;
  [[nodiscard]] bool StillApplies(Offset offset, const SearchMark& mark) const;
  [[nodiscard]] bool IsLoose(std::size_t index, const Precision& precision) const;
  void LearnBackfill(Instant time, Maybe<Offset> found, std::optional<Instant> stamp,
                     const Precision& precision);
  void Split(std::size_t above, Instant time, Maybe<Offset> found, std::optional<Instant> stamp,
             const Precision& precision);
  template <typename Scale>
  void RemoveLeastUseful(std::size_t begin, std::size_t end, Scale scale);
  void Insert(std::size_t index, const Point& point);
  void FindSettled(const Precision& precision);

  std::vector<Point> points_;  // By offset, and so by time.
  Offset settled_from_{};
  std::uint32_t cuts_ = 0;
  BackfillState backfill_ = BackfillState::kTryRecent;
};

}  // namespace lagwatch::lag
