#include "lag/pace.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>

namespace lagwatch::lag {

void RecentWaits::Note(Duration wait) {
  seconds_[count_ % seconds_.size()] = static_cast<float>(Seconds(wait));
  ++count_;
}

std::vector<Duration> RecentWaits::Sorted() const {
  std::vector<Duration> sorted;
  for (const float seconds : seconds_ | std::views::take(count_))
    sorted.push_back(FromSeconds(seconds));
  std::ranges::sort(sorted);
  return sorted;
}

Duration RecentWaits::SecondLongest() const {
  std::array<float, 2> longest{};
  std::ranges::partial_sort_copy(seconds_, longest, std::greater());
  return FromSeconds(longest[1]);
}

Duration RecentWaits::Latest() const {
  return count_ == 0 ? Duration(0) : FromSeconds(seconds_[(count_ - 1) % seconds_.size()]);
}

void CommitInterval::Note(Duration wait, Duration longest_that_counts) {
  if (commits_ < 3) ++commits_;
  if (commits_ == 1) return;  // One commit makes no interval.
  if (wait < longest_that_counts) waits_.Note(wait);
  // Until there is a third, the time between the first two is the best guess.
  usual_ = commits_ == 2 ? wait : waits_.SecondLongest();
}

void Trend::Restart(Course course) {
  *this = {};
  course_ = course;
}

void Trend::Note(Instant now, Level level, const Scale& scale) {
  if (!troughs_) troughs_ = Troughs{.began = now, .slice_began = now};
  Troughs& troughs = troughs_.Change();
  NoteMove();
  if (course_ == Course::kUnclear && level.most_seconds < Seconds(scale.current))
    course_ = Course::kHolding;
  // Members that commit in turn make troughs uneven, so one low level does not end a verdict.
  if (course_ == Course::kLosingGround && level.lag <= troughs.lag_before_last)
    course_ = Course::kHolding;
  if (troughs.last && level.lag <= troughs.last->lag) troughs.rises = 0;
  if (!troughs.lowest || level.lag < troughs.lowest->lag) troughs.lowest = level;
  if (now - troughs.slice_began >= scale.slice) CloseSlice(now, scale);
}

void Trend::CloseSlice(Instant now, const Scale& scale) {
  Troughs& troughs = troughs_.Change();
  const Level trough = *troughs.lowest;
  if (troughs.last && trough.lag > troughs.last->lag) {
    if (troughs.rises == 0 || std::isinf(troughs.most_seconds_before_rise))
      troughs.most_seconds_before_rise = troughs.last->most_seconds;
    ++troughs.rises;
    troughs.falls = 0;
  } else if (troughs.last) {
    ++troughs.falls;
  }
  troughs.lag_before_last = troughs.last.value_or(trough).lag;
  troughs.last = trough;
  troughs.lowest.reset();
  troughs.slice_began = now;

  if (troughs.rises >= 3 && trough.least_seconds - troughs.most_seconds_before_rise > Seconds(scale.margin)) {
    course_ = Course::kLosingGround;
  } else if (course_ == Course::kUnclear ? troughs.falls >= 1 && now - troughs.began >= scale.proof
                                         : troughs.falls >= 2) {
    course_ = Course::kHolding;
  }
}

void Rates::Note(Instant now, OffsetCount consumed, OffsetCount produced, Duration window) {
  const Maybe<Instant> before = last_noted_;
  last_noted_ = now;
  if (!before) return;
  if (newer_.length >= window) older_ = std::exchange(newer_, {});
  newer_.length += now - *before;
  newer_.consumed += static_cast<double>(consumed);
  newer_.produced += static_cast<double>(produced);
}

bool Rates::StillGaining() const { return newer_.consumed >= newer_.produced; }

Maybe<float> Rates::PerSecond(double Span::* count) const {
  if (Length() <= Duration(0)) return std::nullopt;
  return static_cast<float>((older_.*count + newer_.*count) / Seconds(Length()));
}

}  // namespace lagwatch::lag
