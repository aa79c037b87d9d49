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
  if (!lowest_ && !last_trough_) began_ = slice_began_ = now;
  NoteMove();
  if (course_ == Course::kUnclear && level.most_seconds < Seconds(scale.current))
    course_ = Course::kHolding;
  // Members that commit in turn make troughs uneven, so one low level does not end a verdict.
  if (course_ == Course::kLosingGround && level.lag <= trough_before_last_)
    course_ = Course::kHolding;
  if (last_trough_ && level.lag <= last_trough_->lag) rises_ = 0;
  if (!lowest_ || level.lag < lowest_->lag) lowest_ = level;
  if (now - slice_began_ >= scale.slice) CloseSlice(now, scale);
}

void Trend::CloseSlice(Instant now, const Scale& scale) {
  const Level trough = *lowest_;
  if (last_trough_ && trough.lag > last_trough_->lag) {
    if (rises_ == 0 || std::isinf(most_seconds_before_rise_))
      most_seconds_before_rise_ = last_trough_->most_seconds;
    ++rises_;
    falls_ = 0;
  } else if (last_trough_) {
    ++falls_;
  }
  trough_before_last_ = last_trough_.value_or(trough).lag;
  last_trough_ = trough;
  lowest_.reset();
  slice_began_ = now;

  if (rises_ >= 3 && trough.least_seconds - most_seconds_before_rise_ > Seconds(scale.margin)) {
    course_ = Course::kLosingGround;
  } else if (course_ == Course::kUnclear ? falls_ >= 1 && now - began_ >= scale.proof
                                         : falls_ >= 2) {
    course_ = Course::kHolding;
  }
}

void Rates::Note(Instant now, OffsetCount consumed, OffsetCount produced, Duration window) {
  const auto before = std::exchange(last_noted_, now);
  if (!before) return;
  if (newer_.length >= window) older_ = std::exchange(newer_, {});
  newer_.length += now - *before;
  newer_.consumed += static_cast<double>(consumed);
  newer_.produced += static_cast<double>(produced);
}

bool Rates::StillGaining() const { return newer_.consumed >= newer_.produced; }

Maybe<double> Rates::PerSecond(double Span::* count) const {
  if (Length() <= Duration(0)) return std::nullopt;
  return (older_.*count + newer_.*count) / Seconds(Length());
}

}  // namespace lagwatch::lag
