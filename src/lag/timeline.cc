#include "lag/timeline.h"

#include <cmath>
#include <limits>

namespace lagwatch::lag {
namespace {

// Kafka did not exist yet, so an earlier stamp is an unset clock or a time in seconds.
constexpr WallTime kFirstPlausibleStamp{std::chrono::sys_days(std::chrono::year(2010) / 1 / 1)};

Duration Scaled(Duration duration, double factor) {
  return Duration(std::llround(static_cast<double>(duration.count()) * factor));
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
    points_.resize(FirstAbove(end));
    origin_searched_ = false;
  }
  if (!points_.empty() && points_.back().offset == end) {
    points_.back().last = std::max(points_.back().last, asked);
    return;
  }
  // Doubling would waste half the memory of every partition's timeline.
  if (points_.size() == points_.capacity()) points_.reserve(points_.size() + 4);
  points_.push_back({.offset = end, .first = answered, .last = asked});
  FindSettled(precision);
}

std::size_t Timeline::FirstAbove(Offset offset) const {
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
      .latest_survivor = upper.is_record ? std::max(upper.first, upper.last) : upper.first};
  if (above == 0) return arrival;

  const Point& lower = points_[above - 1];
  if (lower.is_record && lower.offset == offset) arrival.latest_survivor = arrival.latest;
  arrival.earliest = std::min(lower.last, upper.first);
  const double share = (static_cast<double>(offset - lower.offset) + 0.5) /
                       static_cast<double>(upper.offset - lower.offset);
  arrival.estimate = arrival.earliest + Scaled(arrival.latest - arrival.earliest, share);
  if (arrival.Tight(precision)) {
    const Duration tolerance = precision.Tolerance(arrival.latest) * 39 / 40;
    arrival.estimate =
        std::clamp(arrival.estimate, arrival.latest - tolerance, arrival.earliest + tolerance);
  }
  return arrival;
}

std::optional<Instant> Timeline::NextProbe(Offset offset, const Arrival& known,
                                           const Precision& precision) const {
  const std::size_t above = FirstAbove(offset);
  if (known.Tight(precision) || above == points_.size() || points_.size() + 2 > kMaxPoints)
    return std::nullopt;
  if (above == 0) {
    if (origin_searched_) return std::nullopt;
    return precision.now.ToSteady(kFirstPlausibleStamp);
  }
  if (points_[above - 1].spent || !known.Bounded()) return std::nullopt;

  // Most readers are close to the end, and this settles them at once.
  const Instant now = precision.now.steady;
  if (now - known.latest < precision.interval) return known.latest - (precision.interval * 18 / 10);
  // Halves the range on the scale of the tolerance: even near the present, logarithmic beyond.
  const Duration knee = 50 * precision.interval;
  const Duration young = now - known.latest + knee;
  const Duration old = now - known.earliest + knee;
  return now + knee - Scaled(young, std::sqrt(Seconds(old) / Seconds(young)));
}

void Timeline::MarkRecord(std::size_t index, Instant stamp) {
  Point& point = points_[index];
  point.last = std::max(point.last, stamp);
  point.is_record = true;
  const Point next{.offset = point.offset + 1, .first = point.last, .last = point.last};
  if (points_[index + 1].offset == next.offset) {
    points_[index + 1].first = next.first;
  } else {
    points_.insert(points_.begin() + static_cast<std::ptrdiff_t>(index) + 1, next);
  }
}

void Timeline::LearnOrigin(Maybe<Offset> found, std::optional<Instant> stamp,
                           const Precision& precision) {
  origin_searched_ = true;
  const Point oldest = points_.front();
  if (!found || !stamp || *found >= oldest.offset || *stamp > oldest.first + precision.interval)
    return;
  const Instant arrived = std::min(*stamp, oldest.first);
  points_.insert(points_.begin(), {.offset = *found, .first = arrived, .last = arrived});
  MarkRecord(0, arrived);
}

void Timeline::Learn(Offset offset, Instant time, Maybe<Offset> found, std::optional<Instant> stamp,
                     const Precision& precision) {
  const std::size_t above = FirstAbove(offset);
  if (above == points_.size()) return;
  if (above == 0) return LearnOrigin(found, stamp, precision);
  Point& lower = points_[above - 1];
  Point& upper = points_[above];
  if (time <= lower.last || time >= upper.first) return;

  // Records that came after the last poll are as good as none.
  const Offset boundary = std::min(found.Or(points_.back().offset), points_.back().offset);
  if (boundary == upper.offset) {
    upper.first = time;
    upper.is_record = upper.is_record || found == boundary;
  } else if (boundary < lower.offset || boundary > upper.offset || !stamp || *stamp < time ||
             *stamp > upper.first + precision.interval) {
    lower.spent = true;  // The stamps contradict what was watched.
  } else {
    const Instant arrived = std::min(*stamp, upper.first);
    const bool is_new = boundary > lower.offset;
    if (is_new) {
      points_.insert(points_.begin() + static_cast<std::ptrdiff_t>(above),
                     {.offset = boundary, .first = time, .last = time});
    }
    MarkRecord(is_new ? above : above - 1, arrived);
  }
  FindSettled(precision);
}

// Removes the point in [begin, end) without which the gap is smallest, measured by `scale`.
template <typename Scale>
void Timeline::RemoveLeastUseful(std::size_t begin, std::size_t end, Scale scale) {
  std::size_t least = begin;
  double least_gap = std::numeric_limits<double>::infinity();
  for (std::size_t i = begin; i < end; ++i) {
    const Instant latest = points_[i + 1].first;
    const double gap = Seconds(latest - points_[i - 1].last) / Seconds(scale(latest));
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
    RemoveLeastUseful(passed + 1, points_.size() - 1,
                      [&](Instant time) { return precision.Tolerance(time); });
  }
  if (points_.capacity() > points_.size() + 8) points_.shrink_to_fit();
  if (points_.size() != size) FindSettled(precision);
}

void Timeline::FindSettled(const Precision& precision) {
  std::size_t i = points_.size() - 1;
  while (i > 0 &&
         (points_[i - 1].spent ||
          Arrival{.earliest = points_[i - 1].last, .latest = points_[i].first}.Tight(precision))) {
    --i;
  }
  settled_from_ = points_[i].offset;
}

}  // namespace lagwatch::lag
