#include "lag/pace.h"

#include <algorithm>
#include <functional>

namespace lagwatch::lag {

void Rhythm::Note(Duration wait) {
  if (count_ == 0) wait = {};  // One commit makes no rhythm.
  wait_seconds_[count_++ % wait_seconds_.size()] = static_cast<float>(Seconds(wait));
  std::array<float, 2> longest{};
  std::ranges::partial_sort_copy(wait_seconds_, longest, std::greater());
  usual_ = FromSeconds(longest[count_ > 2 ? 1 : 0]);
}

void Trend::Note(Instant now, Level level, Duration slice) {
  if (!lowest_ && !last_trough_) slice_began_ = now;
  if (!lowest_ || level.lag < lowest_->lag) lowest_ = level;
  if (last_trough_ && level.lag <= last_trough_->lag) rises_ = 0;
  if (now - slice_began_ < slice) return;

  if (last_trough_ && lowest_->lag > last_trough_->lag) {
    if (rises_++ == 0) before_rise_ = *last_trough_;
  }
  last_trough_ = std::exchange(lowest_, std::nullopt);
  slice_began_ = now;
}

bool Trend::Rising(Duration margin) const {
  return rises_ >= 3 && last_trough_->least_seconds - before_rise_.most_seconds > Seconds(margin);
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
  const Duration length = older_.length + newer_.length;
  if (length <= Duration(0)) return std::nullopt;
  return (older_.*count + newer_.*count) / Seconds(length);
}

}  // namespace lagwatch::lag
