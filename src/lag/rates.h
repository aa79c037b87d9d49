#pragma once

#include "model/units.h"

namespace lagwatch::lag {

// Offsets consumed and produced a second, averaged over the last one to two windows. Both are
// unknown until two polls have been noted. For the calculator's thread.
class Rates {
 public:
  void Note(Instant now, OffsetCount consumed, OffsetCount produced, Duration window);
  [[nodiscard]] Maybe<float> Consumed() const { return PerSecond(&Span::consumed); }
  [[nodiscard]] Maybe<float> Produced() const { return PerSecond(&Span::produced); }
  [[nodiscard]] Duration Length() const { return older_.length + newer_.length; }
  // Whether at least as much was consumed as produced in the newest window.
  [[nodiscard]] bool StillGaining() const;

 private:
  struct Span {
    Duration length{};
    double consumed = 0;  // A commit can jump by more than a sum of integers would hold.
    double produced = 0;
  };

  [[nodiscard]] Maybe<float> PerSecond(double Span::* count) const;

  Maybe<Instant> last_noted_;
  Span older_;
  Span newer_;
};

}  // namespace lagwatch::lag
