#pragma once

#include <chrono>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <random>

namespace lagwatch::days {

// A length of time, or the time since Prometheus started.
using Time = std::chrono::seconds;

// All chance. It avoids the standard distributions, whose results differ between libraries.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  bool Chance(double probability) { return Unit() < probability; }
  double Real(double low, double high) { return low + ((high - low) * Unit()); }
  // Both ends included.
  int Whole(int low, int high) { return low + static_cast<int>(Unit() * (high - low + 1)); }
  Time Between(Time low, Time high) { return low + Time(engine_() % ((high - low).count() + 1)); }

  // Each order of magnitude is as likely as the next.
  double Scale(double low, double high) { return low * std::pow(high / low, Unit()); }
  Time Scale(Time low, Time high) {
    return Time(
        std::llround(Scale(static_cast<double>(low.count()), static_cast<double>(high.count()))));
  }

  template <typename T>
  T OneOf(std::initializer_list<T> choices) {
    return choices.begin()[engine_() % choices.size()];
  }

  // How many independent events happen where `mean` are expected.
  std::int64_t Arrivals(double mean) {
    if (mean > 12) return std::llround(mean + (std::sqrt(3 * mean) * Real(-1, 1)));
    std::int64_t count = 0;
    double share = std::exp(-mean);
    double left = Unit() - share;
    while (left > 0 && share > 0) {
      share *= mean / static_cast<double>(++count);
      left -= share;
    }
    return count;
  }

 private:
  double Unit() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }

  std::mt19937_64 engine_;
};

// A factor that drifts about 1, and forgets its past in some minutes.
class Wander {
 public:
  // Call once a tick. `spread` is the standard deviation of the factor's logarithm.
  double Next(Dice& dice, double spread) {
    if (spread == 0) return 1;
    level_ = (kKept * level_) + (spread * std::sqrt(3 * (1 - (kKept * kKept))) * dice.Real(-1, 1));
    return std::exp(level_);
  }

 private:
  static constexpr double kKept = 0.97;

  double level_ = 0;
};

}  // namespace lagwatch::days
