#include "diagnosis/sizing.h"

#include <algorithm>
#include <cassert>
#include <cmath>

namespace lagwatch::diagnosis {
namespace {

// The share of its capacity that the busiest member is planned to use.
constexpr double kUtilisation = 0.8;
// How unlucky an assignment is planned for, in standard deviations.
constexpr double kBadLuck = 1.5;
// A share group has no count of partitions to bound a number that rests on a poor measurement.
constexpr int kLargestShareGrowth = 4;
constexpr int kWindowsForPeakToFade = 15;
constexpr int kWindowsUntilIdle = 5;
constexpr double kIdleRate = 0.001;
// Smaller changes of a rate may come of the polls' timing alone.
constexpr double kRealChange = 1.1;

std::int32_t DivideUp(std::int32_t count, std::int32_t by) { return (count + by - 1) / by; }

// The share of all writes that falls to the busiest of `members`. Assignors even out the count of
// partitions, and know nothing of their rates.
double BusiestShare(const Load& load, std::int32_t members) {
  const double own = DivideUp(load.partitions, members);
  const double count = load.partitions;
  if (load.total <= kIdleRate) return own / count;
  const double mean = load.total / count;
  const double variance = std::max(0.0, (load.squares / count) - (mean * mean));
  const double unlucky = (own * mean) + (kBadLuck * std::sqrt(own * variance));
  const double busiest = std::min({unlucky, own * load.largest, load.total});
  return std::max(busiest, load.largest) / load.total;
}

// The fewest members with which the busiest has fewer partitions than now.
std::int32_t NextUsefulSize(const SizingFacts& facts) {
  if (facts.shares) return facts.members + 1;
  const std::int32_t own = DivideUp(facts.load.partitions, facts.members);
  return DivideUp(facts.load.partitions, std::max(1, own - 1));
}

bool IsLosing(const Pace& pace) { return pace.direction == Pace::Direction::kLosing; }

}  // namespace

bool IsPressed(const Pace& pace, const Timing& timing) {
  if (pace.direction == Pace::Direction::kCurrent || pace.read <= 0) return false;
  const double wait = std::max(pace.age_seconds, pace.lag / pace.read);
  const double target = Seconds(timing.Target());
  // Ask well before the target is missed, because new members take a while to start.
  if (IsLosing(pace)) return wait > target / 4;
  if (wait <= target) return false;
  // The consumer is catching up. Ask for more only if the backlog will still be there when they
  // have started.
  if (pace.direction == Pace::Direction::kGaining)
    return pace.lag / (pace.read - pace.written) > Seconds(2 * timing.window);
  // A steady delay may be by design, unless the settings say that it is too long.
  return timing.behind_after.has_value();
}

Maybe<std::int32_t> Sizing::Note(const SizingFacts& facts, Instant now, const Timing& timing) {
  assert(facts.load.partitions > 0);
  FollowWrites(facts, now, timing);
  const bool idle = now - last_busy_ >= kWindowsUntilIdle * timing.window;
  const auto pressed = [&](const Pace& pace) { return IsPressed(pace, timing); };
  const auto at_ease = [&](const Pace& pace) {
    return pace.direction == Pace::Direction::kCurrent ||
           (pace.direction == Pace::Direction::kSteady &&
            pace.age_seconds < Seconds(timing.Target()) / 4);
  };

  using enum SizingFacts::Situation;
  if (facts.situation == kMeasured) LearnCapacity(facts);
  if (idle) {
    needed_ = 0;
  } else if (facts.situation == kNoMembers) {
    // Without a known capacity, one member is the way to learn it.
    if (needed_ <= 0 && facts.has_backlog)
      needed_ = capacity_ > 0 ? Fit(facts, peak_ / kUtilisation) : 1;
  } else if (facts.situation == kHindered) {
    needed_ = std::max(1, needed_.Or(facts.members));
  } else if (facts.situation == kUnmeasured) {
    if (needed_ == 0) needed_ = 1;
  } else if (std::ranges::any_of(facts.paces, pressed)) {
    Grow(facts, timing);
  } else if (std::ranges::all_of(facts.paces, at_ease)) {
    Shrink(facts);
  } else {
    // The group is behind, though within the target, so it needs all of its working members.
    needed_ = std::max(facts.members - facts.idle_members, 1);
    needed_at_ = peak_;
  }
  if (!facts.shares) needed_ = std::min<Maybe<std::int32_t>>(needed_, facts.load.partitions);
  return needed_;
}

void Sizing::FollowWrites(const SizingFacts& facts, Instant now, const Timing& timing) {
  const bool has_work = facts.has_backlog || facts.situation == SizingFacts::Situation::kHindered;
  if (!noted_ || has_work || facts.load.total > kIdleRate) last_busy_ = now;
  const double elapsed = Seconds(now - noted_.Or(now));
  peak_ *= std::exp(-elapsed / Seconds(kWindowsForPeakToFade * timing.window));
  peak_ = std::max(peak_, facts.load.total);
  noted_ = now;
}

// A member that loses or gains ground shows its capacity. Any other shows only that it has no less.
void Sizing::LearnCapacity(const SizingFacts& facts) {
  assert(facts.members > 0);
  const double members_in_pace = facts.shares ? facts.members : 1;
  double flat_out = 0;
  double read_flat_out = 0;
  for (const Pace& pace : facts.paces) {
    const double read = pace.read / members_in_pace;
    // The highest of many measurements overstates the capacity, so discount it.
    if (pace.whole_window) capacity_ = std::max(capacity_, read / kRealChange);
    if (!IsLosing(pace) && pace.direction != Pace::Direction::kGaining) continue;
    ++flat_out;
    read_flat_out += read;
  }
  if (read_flat_out > 0) capacity_ = read_flat_out / flat_out;
  // Members now read much faster than when the group last fell short, so that no longer tells how
  // many it needs.
  if (too_few_ && kUtilisation * capacity_ > too_few_->capacity) too_few_.Reset();
}

void Sizing::Grow(const SizingFacts& facts, const Timing& timing) {
  double read = 0;
  double lag = 0;
  for (const Pace& pace : facts.paces) {
    read += pace.read;
    lag += pace.lag;
  }
  const bool losing = std::ranges::any_of(facts.paces, IsLosing);
  // The members that were last asked for came, and the group reads no faster. So the bottleneck is
  // one that they share, such as a database, and more would not help.
  const bool in_vain = request_ && facts.members >= request_->asked &&
                       request_->asked >= kRealChange * kRealChange * request_->members &&
                       read < kRealChange * request_->read;
  needed_at_ = peak_;
  if (losing)
    too_few_ =
        Shortfall{.members = facts.members, .writes = facts.load.total, .capacity = capacity_};
  if (facts.idle_members > 0 || in_vain) {
    needed_ = std::max(facts.members - facts.idle_members, 1);
    return;
  }

  const Duration time_to_drain = std::max(timing.Target(), timing.window * 5 / 2);
  const double demand = (facts.load.total / kUtilisation) + (lag / Seconds(time_to_drain));
  const std::int32_t least = losing ? NextUsefulSize(facts) : facts.members;
  needed_ = std::max(least, Fit(facts, demand));
  const bool awaited = request_ && facts.members < request_->asked;
  if (!awaited && *needed_ > facts.members)
    request_ = Request{.members = facts.members, .asked = *needed_, .read = read};
}

void Sizing::Shrink(const SizingFacts& facts) {
  request_.Reset();
  const std::int32_t working = std::max(facts.members - facts.idle_members, 1);
  std::int32_t fit = peak_ <= kIdleRate ? 1 : Fit(facts, peak_ / kUtilisation);
  // Never shrink to a size at which the group has already fallen behind under about this load.
  if (too_few_ && peak_ > kUtilisation * too_few_->writes)
    fit = std::max(fit, too_few_->members + 1);
  const std::int32_t enough = std::min(working, fit);
  // Extra members, as in a rolling deployment, are no reason to want more.
  const bool still_enough = needed_ > 0 && *needed_ < enough && peak_ <= kRealChange * needed_at_;
  if (still_enough) return;
  needed_ = enough;
  needed_at_ = peak_;
}

// The fewest members that can read `demand` offsets a second, or else the most that are of use.
std::int32_t Sizing::Fit(const SizingFacts& facts, double demand) const {
  if (facts.shares) {
    const double most = kLargestShareGrowth * std::max(1, facts.members);
    const double fit = capacity_ > 0 ? std::ceil(demand / capacity_) : most;
    return static_cast<std::int32_t>(std::clamp(fit, 1.0, most));
  }
  std::int32_t low = 1;
  std::int32_t high = facts.load.partitions;
  while (low < high) {
    const std::int32_t middle = low + ((high - low) / 2);
    if (BusiestShare(facts.load, middle) * demand <= capacity_) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

}  // namespace lagwatch::diagnosis
