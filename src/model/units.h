// The quantities that every layer speaks in.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

namespace lagwatch {

using Duration = std::chrono::milliseconds;
// Every age and deadline is measured on the steady clock, so a stepped wall clock changes none.
using Instant = std::chrono::time_point<std::chrono::steady_clock, Duration>;
using WallTime = std::chrono::sys_time<Duration>;

// One moment on both clocks.
struct Moment {
  Instant steady;
  WallTime wall;

  [[nodiscard]] WallTime ToWall(Instant time) const { return wall + (time - steady); }
  [[nodiscard]] Instant ToSteady(WallTime time) const { return steady + (time - wall); }
};

inline Instant SteadyNow() {
  return std::chrono::floor<Duration>(std::chrono::steady_clock::now());
}

inline Moment Now() {
  return {.steady = SteadyNow(),
          .wall = std::chrono::floor<Duration>(std::chrono::system_clock::now())};
}

constexpr double Seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

constexpr Duration FromSeconds(double seconds) {
  return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
}

enum class Offset : std::int64_t {};
enum class BrokerId : std::int32_t {};
using OffsetCount = std::int64_t;
using PartitionId = std::int32_t;             // Also the partition's index in its topic.
using TopicId = std::array<std::int64_t, 2>;  // Zeros on brokers that have no topic ids.

constexpr OffsetCount operator-(Offset a, Offset b) {
  return std::to_underlying(a) - std::to_underlying(b);
}

constexpr Offset operator+(Offset offset, OffsetCount count) {
  return Offset{std::to_underlying(offset) + count};
}

// An optional that is no larger than its value: there are several for each commit in the cluster.
// It holds a time, or a quantity that is never negative. Kafka's own negative markers all read as
// unknown.
template <typename T>
class Maybe {
 public:
  constexpr Maybe() = default;
  constexpr Maybe(std::nullopt_t) {}  // NOLINT(google-explicit-constructor)
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr Maybe(T value) : value_(IsKnown(value) ? value : Unknown()) {}

  constexpr explicit operator bool() const { return IsKnown(value_); }
  constexpr T operator*() const { return value_; }
  [[nodiscard]] constexpr T Or(T fallback) const { return *this ? value_ : fallback; }
  // Unknown sorts before every value, so std::max gives the largest known one.
  friend constexpr auto operator<=>(Maybe, Maybe) = default;

 private:
  static constexpr bool kIsTime = requires { typename T::clock; };

  static constexpr T Unknown() {
    if constexpr (kIsTime) {
      return T::min();
    } else {
      return T{-1};
    }
  }
  static constexpr bool IsKnown(T value) { return kIsTime ? value != Unknown() : value >= T{}; }

  T value_ = Unknown();
};

// Offsets are a stranger's numbers: anyone may commit the largest there is. Sums of them therefore
// stop at the largest value instead of wrapping. No argument may be negative.
constexpr OffsetCount SaturatingSum(OffsetCount a, OffsetCount b) {
  return a + std::min(b, std::numeric_limits<OffsetCount>::max() - a);
}

constexpr Offset SaturatingSum(Offset offset, OffsetCount count) {
  return Offset{SaturatingSum(std::to_underlying(offset), count)};
}

}  // namespace lagwatch
