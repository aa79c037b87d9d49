#include "lag/trend.h"

#include <cassert>
#include <cmath>

namespace lagwatch::lag {

void Trend::Restart(Direction direction) {
  *this = {};
  direction_ = direction;
}

void Trend::Note(Instant now, Level level, const Scale& scale) {
  if (!troughs_) troughs_ = Troughs{.began = now, .slice_began = now};
  Troughs& troughs = troughs_.Change();
  NoteMove();
  if (direction_ == Direction::kUnclear && level.most_seconds < Seconds(scale.current))
    direction_ = Direction::kHolding;
  // Members that commit in turn make troughs uneven, so one low level does not end a verdict.
  if (direction_ == Direction::kLosingGround && level.lag <= troughs.lag_before_last)
    direction_ = Direction::kHolding;
  if (troughs.last && level.lag <= troughs.last->lag) troughs.rises = 0;
  if (!troughs.lowest || level.lag < troughs.lowest->lag) troughs.lowest = level;
  if (now - troughs.slice_began >= scale.slice) CloseSlice(now, scale);
}

void Trend::CloseSlice(Instant now, const Scale& scale) {
  Troughs& troughs = troughs_.Change();
  assert(troughs.lowest);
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

  const bool stopped_rising = direction_ == Direction::kUnclear
                                  ? troughs.falls >= 1 && now - troughs.began >= scale.proof
                                  : troughs.falls >= 2;
  if (troughs.rises >= 3 &&
      trough.least_seconds - troughs.most_seconds_before_rise > Seconds(scale.margin)) {
    direction_ = Direction::kLosingGround;
  } else if (stopped_rising) {
    direction_ = Direction::kHolding;
  }
}

}  // namespace lagwatch::lag
