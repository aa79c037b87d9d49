#include "lag/rates.h"

namespace lagwatch::lag {

void Rates::Note(Instant now, OffsetCount consumed, OffsetCount produced, Duration window) {
  const Maybe<Instant> before = last_noted_;
  last_noted_ = now;
  if (!before) return;
  if (newer_.length >= window) {
    older_ = newer_;
    newer_ = {};
  }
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
