#include "lag/timeline.h"

#include <cmath>
#include <limits>

namespace lagwatch::lag {
namespace {

using Step = SearchMark::Step;

// Kafka did not exist yet, so an earlier stamp is an unset clock or a time in seconds.
constexpr WallTime kFirstPlausibleStamp{std::chrono::sys_days(std::chrono::year(2010) / 1 / 1)};

// Thinning spares the points that the slowest reader will reach next.
constexpr std::size_t kPointsAhead = 8;
constexpr std::size_t kSparePoints = 2;

Duration Scaled(Duration duration, double factor) {
  return Duration(std::llround(static_cast<double>(duration.count()) * factor));
}

// Most readers are close to the end, and a look-up of this time settles them at once.
Instant JustBefore(Instant latest, const Precision& precision) {
  return latest - (precision.interval * 18 / 10);
}

}  // namespace

void Arrival::Narrow(const Arrival& other) {
  latest_survivor = std::min(latest_survivor, other.latest_survivor);
  if (other.earliest <= earliest && other.latest >= latest) return;
  const bool replaced = other.earliest >= earliest && other.latest <= latest;
  latest = std::min(latest, other.latest);
  earliest = std::min(std::max(earliest, other.earliest), latest);
  if (replaced) {
    estimate = other.estimate;
  } else {
    estimate = Bounded() ? earliest + ((latest - earliest) / 2) : latest;
  }
}

void Timeline::Observe(Offset end, Instant asked, Instant answered, const Precision& precision) {
  if (!points_.empty() && points_.back().offset > end) {
    // The log was cut back, and its offsets will be used again.
    ++cuts_;
    points_.erase(points_.begin() + static_cast<std::ptrdiff_t>(FirstAbove(end)), points_.end());
    if (!points_.empty() && points_.back().offset == end) points_.back().is_record = false;
    backfill_ = BackfillState::kTryRecent;
  }
  if (!points_.empty() && points_.back().offset == end) {
    points_.back().SetLast(std::max(points_.back().Last(), asked));
    return;
  }
  Insert(points_.size(), Point(end, answered, asked, /*record=*/false, Stamps::kUnchecked));
  FindSettled(precision);
}

void Timeline::Insert(std::size_t index, const Point& point) {
  // Doubling would waste half the memory of every partition's timeline.
  if (points_.size() == points_.capacity()) points_.reserve(points_.size() + kSparePoints);
  points_.insert(points_.begin() + static_cast<std::ptrdiff_t>(index), point);
}

std::size_t Timeline::FirstAbove(Offset offset) const {
  // Most readers keep up, and for them a search would cost more than all else.
  if (const std::size_t size = points_.size(); size >= 2 && points_[size - 2].offset <= offset)
    return offset < points_[size - 1].offset ? size - 1 : size;
  return std::ranges::upper_bound(points_, offset, {}, &Point::offset) - points_.begin();
}

Arrival Timeline::Locate(Offset offset, const Precision& precision) const {
  const std::size_t above = FirstAbove(offset);
  if (above == points_.size()) {
    const Instant now = precision.now.steady;
    return {.earliest = now, .estimate = now, .latest = now, .latest_survivor = now};
  }
  const Point& upper = points_[above];
  Arrival arrival{
      .estimate = upper.first,
      .latest = upper.first,
      .latest_survivor = upper.is_record ? std::max(upper.first, upper.Last()) : upper.first};
  if (above == 0) return arrival;

  const Point& lower = points_[above - 1];
  arrival.earliest = std::min(lower.Last(), upper.first);
  if (lower.is_record && lower.offset == offset) {
    arrival.estimate = arrival.latest = arrival.latest_survivor = arrival.earliest;
    return arrival;
  }
  const double share = (static_cast<double>(offset - lower.offset) + 0.5) /
                       static_cast<double>(upper.offset - lower.offset);
  arrival.estimate = arrival.earliest + Scaled(arrival.latest - arrival.earliest, share);
  if (arrival.Tight(precision)) {
    const Duration tolerance = precision.Tolerance(arrival.latest) * 39 / 40;
    arrival.estimate = std::min(std::max(arrival.estimate, arrival.latest - tolerance),
                                arrival.earliest + tolerance);
  }
  return arrival;
}

// Whether look-ups would help to date the offsets from the point at `index` to the next.
bool Timeline::IsLoose(std::size_t index, const Precision& precision) const {
  const Point& lower = points_[index];
  const Point& upper = points_[index + 1];
  return !Arrival{.earliest = lower.Last(), .latest = upper.first}.Tight(precision) &&
         lower.stamps != Stamps::kUseless && !(lower.is_record && upper.offset - lower.offset == 1);
}

Maybe<Offset> Timeline::FirstLoose(Offset from, Offset to, const Precision& precision) const {
  for (std::size_t i = std::max<std::size_t>(FirstAbove(from), 1) - 1;
       i + 1 < points_.size() && points_[i].offset <= to; ++i) {
    if (IsLoose(i, precision)) return points_[i + 1].offset + -1;
  }
  return std::nullopt;
}

// For the offsets just below the point at `above`.
Step Timeline::NextStep(std::size_t above) const {
  if (above == points_.size() || points_.size() >= kMaxPoints) return Step::kNone;
  if (above == 0) {
    // The oldest record comes second, as it may have to be fetched from tiered storage.
    if (backfill_ == BackfillState::kTryRecent) return Step::kTryRecent;
    if (backfill_ == BackfillState::kTryOldest) return Step::kTryOldest;
    return Step::kNone;
  }
  switch (points_[above - 1].stamps) {
    case Stamps::kUnchecked:
      return Step::kCheckNotEarly;
    case Stamps::kNotEarly:
      return Step::kCheckNotLate;
    case Stamps::kBelieved:
      return Step::kBisect;
    case Stamps::kUseless:
      break;
  }
  return Step::kNone;
}

std::optional<Instant> Timeline::NextProbe(Offset offset, const Arrival& known,
                                           const Precision& precision) const {
  if (known.Tight(precision)) return std::nullopt;
  const std::size_t above = FirstAbove(offset);
  const Step step = NextStep(above);
  if (step == Step::kTryRecent) return JustBefore(points_[0].first, precision);
  if (step == Step::kTryOldest) return precision.now.ToSteady(kFirstPlausibleStamp);
  if (step == Step::kNone || !known.Bounded()) return std::nullopt;
  if (step == Step::kCheckNotEarly) return points_[above - 1].Last() - (precision.interval / 2);
  if (step == Step::kCheckNotLate) return points_[above].first + (precision.interval / 2);

  const Instant now = precision.now.steady;
  if (now - known.latest < precision.interval) return JustBefore(known.latest, precision);
  // Halves the range on the scale of the tolerance: even near the present, logarithmic beyond.
  const Duration knee = Precision::kKnee * precision.interval;
  const Duration young = now - known.latest + knee;
  const Duration old = now - known.earliest + knee;
  return now + knee - Scaled(young, std::sqrt(Seconds(old) / Seconds(young)));
}

void Timeline::Learn(Offset offset, Instant time, Maybe<Offset> found, std::optional<Instant> stamp,
                     const Precision& precision) {
  const std::size_t above = FirstAbove(offset);
  if (above == points_.size()) return;
  if (above == 0) {
    LearnBackfill(time, found, stamp, precision);
  } else if (Point& lower = points_[above - 1]; lower.stamps == Stamps::kUnchecked) {
    lower.stamps = found && *found <= lower.offset ? Stamps::kNotEarly : Stamps::kUseless;
  } else if (lower.stamps == Stamps::kNotEarly) {
    lower.stamps = !found || *found >= points_[above].offset ? Stamps::kBelieved : Stamps::kUseless;
  } else {
    Split(above, time, found, stamp, precision);
  }
  FindSettled(precision);
}

bool Timeline::StampsMayHelp(Offset offset) const {
  const std::size_t above = FirstAbove(offset);
  return above == 0 ? backfill_ != BackfillState::kSearched
                    : points_[above - 1].stamps != Stamps::kUseless;
}

SearchMark Timeline::Mark(Offset offset, Instant time) const {
  const std::size_t above = FirstAbove(offset);
  SearchMark mark{
      .cuts = cuts_, .step = NextStep(above), .log_end = points_.back().offset, .time = time};
  if (above > 0 && above < points_.size()) {
    const Point& lower = points_[above - 1];
    const Point& upper = points_[above];
    mark.span = {
        .from = lower.offset, .to = upper.offset, .earliest = lower.Last(), .latest = upper.first};
  }
  return mark;
}

bool Timeline::StillApplies(Offset offset, const SearchMark& mark) const {
  if (points_.empty()) return false;
  const SearchMark present = Mark(offset, mark.time);
  if (present.cuts != mark.cuts || present.step != mark.step) return false;
  if (present.span == mark.span) return mark.step != Step::kNone;
  // Thinning widens spans at every poll. A check of the old ends says nothing about the new ones,
  // but a time inside the span divides it as well as ever.
  return mark.step == Step::kBisect && present.span.earliest < mark.time &&
         mark.time < present.span.latest;
}

void Timeline::LearnMarked(Offset offset, const SearchMark& mark, Maybe<Offset> found,
                           std::optional<Instant> stamp, const Precision& precision) {
  if (!StillApplies(offset, mark)) return;
  // The look-up may have missed what was written after it was asked for.
  if (!found || *found > mark.log_end) {
    found = mark.log_end;
    stamp = std::nullopt;
  }
  Learn(offset, mark.time, found, stamp, precision);
}

// Finding nothing proves nothing here: the records may have no usable timestamps at all.
void Timeline::LearnBackfill(Instant time, Maybe<Offset> found, std::optional<Instant> stamp,
                             const Precision& precision) {
  backfill_ =
      backfill_ == BackfillState::kTryRecent ? BackfillState::kTryOldest : BackfillState::kSearched;
  const Point& oldest = points_.front();
  if (!found || !stamp || *found >= oldest.offset || *stamp > oldest.first + precision.interval)
    return;
  const Instant arrived = std::min(*stamp, oldest.first);
  // Whatever precedes the oldest plausible stamp came at some unknown time up to it.
  const Instant first = backfill_ == BackfillState::kSearched ? arrived : std::min(time, arrived);
  Insert(0, Point(*found, first, arrived, /*record=*/true, Stamps::kBelieved));
}

// Divides the offsets below the point at `above` into those that came before `time` and the rest.
void Timeline::Split(std::size_t above, Instant time, Maybe<Offset> found,
                     std::optional<Instant> stamp, const Precision& precision) {
  Point& lower = points_[above - 1];
  Point& upper = points_[above];
  // Records that came after the last poll are as good as none.
  const Offset boundary = std::min(found.Or(points_.back().offset), points_.back().offset);
  const bool plausible = stamp && *stamp >= time && *stamp <= upper.first + precision.interval;
  if (time <= lower.Last() || time >= upper.first || boundary < lower.offset ||
      boundary > upper.offset || (boundary == lower.offset && !plausible)) {
    lower.stamps = Stamps::kUseless;
  } else if (boundary == upper.offset) {
    upper.first = time;
    if (above + 1 < points_.size() && !upper.is_record && stamp &&
        *stamp <= points_[above + 1].first + precision.interval) {
      upper.SetLast(std::max(upper.Last(), std::min(*stamp, points_[above + 1].first)));
      upper.is_record = true;
    }
  } else if (boundary == lower.offset) {
    lower.SetLast(std::min(*stamp, upper.first));
    lower.is_record = true;
  } else {
    // A record from the future hides the stamps after it, but not those before.
    Insert(above, plausible
                      ? Point(boundary, time, std::min(*stamp, upper.first), /*record=*/true,
                              Stamps::kBelieved)
                      : Point(boundary, time, lower.Last(), /*record=*/false, Stamps::kUseless));
  }
}

// Removes the point in [begin, end) without which the gap is smallest, measured by `scale`.
template <typename Scale>
void Timeline::RemoveLeastUseful(std::size_t begin, std::size_t end, Scale scale) {
  std::size_t least = begin;
  double least_gap = std::numeric_limits<double>::infinity();
  for (std::size_t i = begin; i < end; ++i) {
    const Instant latest = points_[i + 1].first;
    const double gap = Seconds(latest - points_[i - 1].Last()) / Seconds(scale(latest));
    if (gap < least_gap) std::tie(least, least_gap) = std::pair(i, gap);
  }
  points_.erase(points_.begin() + static_cast<std::ptrdiff_t>(least));
}

void Timeline::Thin(Offset start, Maybe<Offset> first_reader, const Precision& precision) {
  if (points_.empty()) return;
  const std::size_t size = points_.size();
  if (const std::size_t above = FirstAbove(start); above > 1) {
    points_.erase(points_.begin(), points_.begin() + static_cast<std::ptrdiff_t>(above) - 1);
  }
  std::size_t passed =
      std::max<std::size_t>(FirstAbove(first_reader.Or(points_.back().offset)), 1) - 1;
  for (; passed > kCoarsePoints; --passed) {
    RemoveLeastUseful(
        1, passed, [&](Instant time) { return precision.now.steady - time + precision.interval; });
  }
  while (points_.size() - passed > kFinePoints) {
    // Below the knee every poll's point is needed, and these serve the readers that keep up.
    RemoveLeastUseful(passed + kPointsAhead, points_.size() - Precision::kKnee,
                      [&](Instant time) { return precision.Tolerance(time); });
  }
  if (points_.capacity() > points_.size() + (2 * kSparePoints)) points_.shrink_to_fit();
  if (points_.size() != size) FindSettled(precision);
}

void Timeline::FindSettled(const Precision& precision) {
  std::size_t i = points_.size() - 1;
  while (i > 0 && !IsLoose(i - 1, precision)) --i;
  settled_from_ = points_[i].offset;
}

}  // namespace lagwatch::lag
